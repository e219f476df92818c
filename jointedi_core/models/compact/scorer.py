"""The compact model as a Scorer."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.context import language_of
from jointedi_core.intents import STANCES
from jointedi_core.limits import LEXICON_ENTRIES
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import Encoded, TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.local import LocalScorer, Logits, calibrated, rounded, softmax
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate, Judgement

# The spellings of terms that the model has often seen, or that ordinary posts use innocently, one a line.
FAMILIAR_FILE = "familiar-terms.txt"
# Runs a network on at least one row, and gives a row of outputs for each.
Runner = Callable[[Sequence[Encoded]], Logits]


class LanguageModel(NamedTuple):
    encoder: TokenEncoder
    run: Runner


def stance_shares(uses: Logits, attack_bias: float) -> NDArray[np.float64]:
    return softmax(uses[..., outputs.STANCE] + [attack_bias * (stance == "attack") for stance in STANCES])


class CompactScorer(LocalScorer):
    def __init__(
        self, models: Mapping[Language, LanguageModel], manifest: Manifest, familiar: Container[str] = ()
    ) -> None:
        super().__init__(manifest)
        self._familiar = familiar
        self._models = models
        self.meaning_outputs = lru_cache(LEXICON_ENTRIES)(self._meaning_outputs)

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, runner_for: Callable[[Path], Runner]) -> Self:
        models = {
            language: LanguageModel(
                TokenEncoder.load(tokenizer_path(folder, language), manifest.window),
                runner_for(weights_path(folder, language)),
            )
            for language in LANGUAGES
        }
        return cls(models, manifest, frozenset((folder / FAMILIAR_FILE).read_text(encoding="utf-8").splitlines()))

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return list(map(self._judgement, candidates, self.use_outputs(candidates)))

    def use_outputs(self, candidates: Sequence[Candidate]) -> Logits:
        rows = np.empty((len(candidates), outputs.WIDTH), np.float32)
        for language, (encoder, run) in self._models.items():
            if own := [index for index, candidate in enumerate(candidates) if candidate.language == language]:
                rows[own] = run([encoder.use(candidates[index]) for index in own])
        return rows

    def logits(self, candidate: Candidate, use: Logits) -> tuple[Logits, Logits]:
        """Uncalibrated: those of the candidate's senses, and those of the categories."""
        if not candidate.meanings:
            return use[outputs.CODED, None], use[outputs.CATEGORY]
        meanings = np.stack([self.meaning_outputs(meaning, candidate.language) for meaning in candidate.meanings])
        (senses,) = outputs.sense_log_odds(use[None], meanings)
        return senses, use[outputs.CATEGORY] + meanings[senses.argmax(), outputs.CATEGORY]

    def needs_less(self, candidate: Candidate, stances: Sequence[float]) -> bool:
        """Ordinary posts seldom look like a deal, and the model is shy about a term that it has hardly seen."""
        stance = STANCES[stances.index(max(stances))]
        # What only sounds like a rare term is mostly chance, unless the post is an attack.
        is_rare = candidate.term.lower() not in self._familiar and (not candidate.typed_as or stance == "attack")
        return is_rare or stance in ("offer", "seek")

    def _judgement(self, candidate: Candidate, use: Logits) -> Judgement:
        senses, categories = self.logits(candidate, use)
        calibration = self.calibration_for(candidate)
        stances = rounded(stance_shares(use, calibration.attack_bias or 0))
        lower = calibration.lower_threshold if self.needs_less(candidate, stances) else None
        return Judgement(
            senses=rounded(calibrated(senses, calibration)),
            categories=rounded(softmax(categories)),
            stances=stances,
            threshold=calibration.threshold if lower is None else lower,
            model_version=self.version,
        )

    def _meaning_outputs(self, meaning: str, language: Language) -> Logits:
        if language == "en" and language_of(meaning) == "zh":
            # The English encoder cannot read it. With zeros, the question is whether the term is coded at all.
            return np.zeros(outputs.WIDTH, np.float32)
        encoder, run = self._models[language]
        row: Logits = run([encoder.meaning(meaning)])[0]
        return row
