"""The unit of training and evaluation."""

from dataclasses import dataclass

from jointedi_core.categories import LITERAL
from jointedi_core.scorer import Candidate


@dataclass(frozen=True, slots=True)
class Example:
    candidate: Candidate
    # One of LABELS.
    label: str
    # The lexicon's term, where it has one.
    term: str = ""

    @property
    def euphemistic(self) -> bool:
        return self.label != LITERAL
