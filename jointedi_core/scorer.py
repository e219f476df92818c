"""The central abstraction: candidates in, verdicts out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from jointedi_core.categories import CATEGORIES, LABELS, Language

# BME counts "police" and "gay" as euphemisms, and a moderator does not, so a model is told which is asked.
Standard = Literal["stream", "benchmark"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """Everything that a model sees of one use of one term."""

    before: str
    term: str
    after: str
    language: Language
    # Without a meaning the question is BME's.
    meaning: str = ""
    # What stood in the post, where `term` was restored from its sound or from an emoji.
    typed_as: str = ""

    @property
    def standard(self) -> Standard:
        return "stream" if self.meaning else "benchmark"


@dataclass(frozen=True, slots=True)
class Verdict:
    # Calibrated, in the order of LABELS.
    probabilities: tuple[float, ...]
    # The model's default for this language and standard.
    threshold: float
    model_version: str

    @property
    def score(self) -> float:
        """The probability that the term is a euphemism here."""
        return round(1 - self.probabilities[0], 4)

    @property
    def euphemistic(self) -> bool:
        return self.score >= self.threshold

    @property
    def category(self) -> str:
        """The likeliest category, were the term a euphemism."""
        return max(CATEGORIES, key=self.probability_of)

    @property
    def label(self) -> str:
        return self.category if self.euphemistic else LABELS[0]

    def probability_of(self, label: str) -> float:
        return self.probabilities[LABELS.index(label)]


class Scorer(Protocol):
    @property
    def version(self) -> str:
        """The model that would answer now."""

    def score(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        """One verdict per candidate, in order, whatever else is in the batch.

        Blocks. Raises ScorerUnavailable where trying again may help.
        """
