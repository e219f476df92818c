"""What every model that runs in this process shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from jointedi_core.categories import CATEGORIES, LANGUAGES, PAPER_CATEGORIES, Language
from jointedi_core.models.calibrator import Calibrator
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate, Judgement

Logits = NDArray[np.float32]


def softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    weights = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def rounded(probabilities: NDArray[np.float64]) -> tuple[float, ...]:
    return tuple(probabilities.round(4).tolist())


def finite(logits: Logits) -> Logits:
    """A NaN would pass for a low score. As a crash, it sets its post aside, or takes a broken model out of service."""
    if not np.isfinite(logits).all():
        raise FloatingPointError("The model's answer is not a number")
    return logits


def places_by_language(candidates: Sequence[Candidate]) -> Iterator[tuple[Language, list[int]]]:
    for language in LANGUAGES:
        if places := [index for index, candidate in enumerate(candidates) if candidate.language == language]:
            yield language, places


class LocalScorer(ABC):
    """A Scorer that runs in this process. Threads may share one."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest

    @property
    def version(self) -> str:
        return self.manifest.version

    @abstractmethod
    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]: ...

    def calibrator_for(self, candidate: Candidate) -> Calibrator:
        return self.manifest.calibration[candidate.standard][candidate.language]


class PaperLabelScorer(LocalScorer):
    """A model that chooses among the paper's 13 answers. It tells no intent, and scores all meanings as one."""

    @abstractmethod
    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        """One uncalibrated row per candidate, in the order of PAPER_LABELS."""

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        unknown = (0.0,) * (len(CATEGORIES) - len(PAPER_CATEGORIES))
        judgements = []
        for candidate, row in zip(candidates, finite(self.logits(candidates)), strict=True):
            calibrator = self.calibrator_for(candidate)
            scaled = row.astype(np.float64) * calibrator.weights.model
            scaled[0] -= calibrator.weights.bias
            senses = rounded(1 - softmax(scaled)[:1]) * max(1, len(candidate.meanings))
            categories = rounded(softmax(scaled[1:])) + unknown
            judgements.append(Judgement(senses, categories, (), calibrator.threshold, self.version))
        return judgements
