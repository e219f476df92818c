"""Stand-ins for a model, where a test is about what surrounds it."""

from jointedi_core.categories import LABELS
from jointedi_core.scorer import Verdict


class FixedScorer:
    """Gives every candidate one answer, remembers its batches, and crashes on the word "poison"."""

    def __init__(self, score=0.9, category="substances", version="fixed-1"):
        self.version = version
        self.batches = []
        self._probabilities = tuple({"none": 1 - score, category: score}.get(label, 0.0) for label in LABELS)

    def score(self, candidates):
        self.batches.append(list(candidates))
        for candidate in candidates:
            if "poison" in candidate.before + candidate.after:
                raise RuntimeError(f"cannot take {candidate.before}")
        return [Verdict(self._probabilities, 0.5, self.version) for _ in candidates]
