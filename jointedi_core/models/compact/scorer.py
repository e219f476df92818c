"""The compact model as a Scorer."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from jointedi_core.categories import CATEGORIES, LANGUAGES, Language
from jointedi_core.context import language_of
from jointedi_core.intents import STANCES
from jointedi_core.lexicon.entry import Entry
from jointedi_core.limits import LEXICON_ENTRIES
from jointedi_core.models.calibrator import TermUses, features, uses_of
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import Encoded, TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.first_stage import SETTLED_SCORE, FirstStage
from jointedi_core.models.local import LocalScorer, Logits, finite, places_by_language, softmax
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.upgrading import stored_term_uses
from jointedi_core.prepared import prepared
from jointedi_core.scorer import Candidate, Judgement

# Runs a network on at least one row, and gives a row of outputs for each.
Runner = Callable[[Sequence[Encoded]], Logits]
_ANY_CATEGORY = (round(1 / len(CATEGORIES), 4),) * len(CATEGORIES)
_A_MENTION = tuple(float(stance == "mention") for stance in STANCES)


class LanguageModel(NamedTuple):
    encoder: TokenEncoder
    run: Runner


class CompactScorer(LocalScorer):
    """The default kind of model: an encoder for each language, which reads meanings and tells intent."""

    def __init__(self, load_model: Callable[[Language], LanguageModel], manifest: Manifest, uses: TermUses) -> None:
        """Each language's model is loaded when it is first needed."""
        super().__init__(manifest)
        self.term_uses = uses
        self.first_stage = FirstStage()
        self._model_of = cache(load_model)
        self._meanings: dict[tuple[str, Language], Logits] = {}

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, runner_for: Callable[[Path], Runner]) -> Self:
        def load_model(language: Language) -> LanguageModel:
            encoder = TokenEncoder.load(tokenizer_path(folder, language), manifest.window)
            run = runner_for(weights_path(folder, language))
            return LanguageModel(encoder, lambda rows: outputs.widened(run(rows)))

        scorer = cls(load_model, manifest, stored_term_uses(folder))
        scorer.first_stage = FirstStage.read(folder)
        return scorer

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        settled = list(map(self.first_stage.settles, candidates))
        read = iter(self._read([each for each, is_settled in zip(candidates, settled, strict=True) if not is_settled]))
        return [
            self._everyday(each) if is_settled else next(read)
            for each, is_settled in zip(candidates, settled, strict=True)
        ]

    def _everyday(self, candidate: Candidate) -> Judgement:
        senses, threshold = (SETTLED_SCORE,) * len(candidate.meanings), self.calibrator_for(candidate).threshold
        return Judgement(senses, _ANY_CATEGORY, _A_MENTION, threshold, self.version)

    def _read(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        if not candidates:
            return []
        uses = self.use_outputs(candidates)
        senses, categories = self._with_meanings(candidates, uses)
        offsets = np.array([self.calibrator_for(candidate).stance_offsets(candidate) for candidate in candidates])
        logits = categories, uses[:, outputs.STANCE] + offsets
        shares = (map(tuple, softmax(rows).round(4).tolist()) for rows in logits)
        return list(map(self._judgement, candidates, senses, *shares))

    def use_outputs(self, candidates: Sequence[Candidate]) -> Logits:
        rows = np.empty((len(candidates), outputs.WIDTH), np.float32)
        for language, own in places_by_language(candidates):
            encoder, run = self._model_of(language)
            rows[own] = run(encoder.uses([candidates[index] for index in own]))
        return finite(rows)

    def _with_meanings(self, candidates: Sequence[Candidate], uses: Logits) -> tuple[list[list[float]], Logits]:
        """Uncalibrated logits: of each candidate's senses, and of its categories in the likeliest sense."""
        senses, categories = uses[:, outputs.CODED, None].tolist(), uses[:, outputs.CATEGORY].copy()
        for language, own in places_by_language(candidates):
            if not (asked := [place for place in own if candidates[place].meanings]):
                continue
            owners = [place for place in asked for _ in candidates[place].meanings]
            meant = np.array(self.meaning_outputs([m for place in asked for m in candidates[place].meanings], language))
            log_odds = outputs.sense_log_odds(uses[owners, None], meant[:, None]).ravel().tolist()
            likeliest, start = [], 0
            for place in asked:
                senses[place] = fits = log_odds[start : start + len(candidates[place].meanings)]
                likeliest.append(start + fits.index(max(fits)))
                start += len(fits)
            categories[asked] += meant[likeliest, outputs.CATEGORY]
        return senses, categories

    def _judgement(
        self, candidate: Candidate, senses: list[float], categories: tuple[float, ...], stances: tuple[float, ...]
    ) -> Judgement:
        calibrator, uses = self.calibrator_for(candidate), uses_of(candidate, self.term_uses)
        scores = (calibrator.score(features(log_odds, candidate, uses, categories, stances)) for log_odds in senses)
        return Judgement(tuple(scores), categories, stances, calibrator.threshold, self.version)

    def prepare_meanings(self, entries: Sequence[Entry], name: str) -> None:
        """Encodes them now, so that no post waits. `name` must change with the entries and with the device."""
        for language in LANGUAGES:
            meanings = sorted({entry.meaning for entry in entries if entry.language == language})
            kept = prepared(f"meanings-{self.version}-{language}-{name}", partial(self._packed, meanings, language))
            rows = np.frombuffer(b64decode(kept), np.float32).reshape(-1, outputs.WIDTH)
            self._meanings.update({(meaning, language): row for meaning, row in zip(meanings, rows, strict=True)})

    def _packed(self, meanings: list[str], language: Language) -> str:
        return b64encode(np.array(self.meaning_outputs(meanings, language)).tobytes()).decode()

    def meaning_outputs(self, meanings: Sequence[str], language: Language) -> list[Logits]:
        """Each is encoded once, and the new ones in one batch."""
        if len(self._meanings) > LEXICON_ENTRIES:
            self._meanings = {}
        known = self._meanings
        if new := list({meaning for meaning in meanings if (meaning, language) not in known}):
            encoder, run = self._model_of(language)
            for meaning, row in zip(new, finite(run(list(map(encoder.meaning, new)))), strict=True):
                # The English encoder cannot read Chinese. With zeros, the question is whether the term is coded at all.
                is_foreign = language == "en" and language_of(meaning) == "zh"
                known[meaning, language] = np.zeros_like(row) if is_foreign else row
        return [known[meaning, language] for meaning in meanings]
