"""What every model that runs in this process shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jointedi_core.models.manifest import Calibration, Manifest
from jointedi_core.scorer import Candidate, Verdict

Logits = NDArray[np.float32]


def calibrated(logits: Logits, calibration: Calibration) -> NDArray[np.float64]:
    scaled = logits.astype(np.float64) / calibration.temperature
    scaled[..., 0] += calibration.literal_bias
    weights = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


class LocalScorer(ABC):
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest

    @property
    def version(self) -> str:
        return self.manifest.version

    @abstractmethod
    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        """One uncalibrated row per candidate, in the order of LABELS."""

    def score(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        return self.verdicts(candidates, self.logits(candidates))

    def verdicts(self, candidates: Sequence[Candidate], logits: Logits) -> list[Verdict]:
        verdicts = []
        for candidate, row in zip(candidates, logits, strict=True):
            calibration = self.manifest.calibration[candidate.standard][candidate.language]
            probabilities = tuple(calibrated(row, calibration).round(6).tolist())
            verdicts.append(Verdict(probabilities, calibration.threshold, self.version))
        return verdicts
