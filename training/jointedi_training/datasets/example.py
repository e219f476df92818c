"""The unit of training and evaluation."""

from dataclasses import dataclass

from jointedi_core.categories import LITERAL
from jointedi_core.scorer import Candidate

UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Example:
    candidate: Candidate
    # A category, LITERAL, or UNSURE where only the post's harm is known.
    label: str
    # The lexicon's term, where it has one.
    term: str = ""
    # Which of the candidate's meanings the term has, if it is coded.
    sense: int = 0
    # The true one is among these. Empty where the intent is not known.
    stances: frozenset[str] = frozenset()
    # People's label of the whole post, where it has one.
    harmful: bool | None = None
    source: str = ""

    @property
    def euphemistic(self) -> bool:
        return self.label not in (LITERAL, UNSURE)
