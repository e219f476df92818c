"""The compact model as a Scorer."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.context import language_of
from jointedi_core.lexicon.entry import Entry
from jointedi_core.limits import LEXICON_ENTRIES
from jointedi_core.models.calibrator import UNSEEN, TermUses, counted_as, features
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import Encoded, TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.local import LocalScorer, Logits, finite, places_by_language, rounded, softmax
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.upgrading import stored_term_uses
from jointedi_core.prepared import prepared
from jointedi_core.scorer import Candidate, Judgement

# Runs a network on at least one row, and gives a row of outputs for each.
Runner = Callable[[Sequence[Encoded]], Logits]


class LanguageModel(NamedTuple):
    encoder: TokenEncoder
    run: Runner


class CompactScorer(LocalScorer):
    """The default kind of model: an encoder for each language, which reads meanings and tells intent."""

    def __init__(self, load_model: Callable[[Language], LanguageModel], manifest: Manifest, uses: TermUses) -> None:
        """Each language's model is loaded when it is first needed."""
        super().__init__(manifest)
        self.term_uses = uses
        self._model_of = cache(load_model)
        self._meanings: dict[tuple[str, Language], Logits] = {}

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, runner_for: Callable[[Path], Runner]) -> Self:
        def load_model(language: Language) -> LanguageModel:
            encoder = TokenEncoder.load(tokenizer_path(folder, language), manifest.window)
            run = runner_for(weights_path(folder, language))
            return LanguageModel(encoder, lambda rows: outputs.widened(run(rows)))

        return cls(load_model, manifest, stored_term_uses(folder))

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        if not candidates:
            return []
        uses = self.use_outputs(candidates)
        for language, own in places_by_language(candidates):
            self.meaning_outputs([meaning for index in own for meaning in candidates[index].meanings], language)
        senses, categories = zip(*map(self.logits, candidates, uses), strict=True)
        offsets = np.array([self.calibrator_for(candidate).stance_offsets(candidate) for candidate in candidates])
        shares = (map(rounded, softmax(rows)) for rows in (np.stack(categories), uses[:, outputs.STANCE] + offsets))
        return list(map(self._judgement, candidates, senses, *shares))

    def use_outputs(self, candidates: Sequence[Candidate]) -> Logits:
        rows = np.empty((len(candidates), outputs.WIDTH), np.float32)
        for language, own in places_by_language(candidates):
            encoder, run = self._model_of(language)
            rows[own] = run(encoder.uses([candidates[index] for index in own]))
        return finite(rows)

    def logits(self, candidate: Candidate, use: Logits) -> tuple[Logits, Logits]:
        """Uncalibrated: those of the candidate's senses, and those of the categories."""
        if not candidate.meanings:
            return use[outputs.CODED, None], use[outputs.CATEGORY]
        meanings = np.array(self.meaning_outputs(candidate.meanings, candidate.language))
        (senses,) = outputs.sense_log_odds(use[None], meanings)
        return senses, use[outputs.CATEGORY] + meanings[senses.argmax(), outputs.CATEGORY]

    def _judgement(
        self, candidate: Candidate, senses: Logits, categories: tuple[float, ...], stances: tuple[float, ...]
    ) -> Judgement:
        calibrator, uses = self.calibrator_for(candidate), self.term_uses.get(counted_as(candidate), UNSEEN)
        scores = (
            calibrator.score(features(log_odds, candidate, uses, categories, stances)) for log_odds in senses.tolist()
        )
        return Judgement(tuple(scores), categories, stances, calibrator.threshold, self.version)

    def prepare_meanings(self, entries: Sequence[Entry], name: str) -> None:
        """So that no post waits for them. `name` must change with the entries and with the device."""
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
