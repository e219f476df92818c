"""The unit of training and evaluation."""

from dataclasses import dataclass, replace
from typing import Any, Self

from jointedi_core.categories import LITERAL
from jointedi_core.scorer import Candidate

UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Example:
    candidate: Candidate
    # A category, LITERAL, or UNSURE where the sense is not known or not asked.
    label: str
    # Which of the candidate's meanings the term has, if it is coded.
    sense: int = 0
    # The true one is among these. Empty where the intent is not known.
    stances: frozenset[str] = frozenset()
    # People's label of the whole post, where it has one.
    harmful: bool | None = None
    source: str = ""
    # The term is a plain name: it can have its meaning, and is still no euphemism.
    plain: bool = False
    # Teachers are often wrong about such an example, so its label counts for more than their answer.
    trusted: bool = False
    # The candidate with its neighbouring sentences, where that differs.
    window: Candidate | None = None
    # The candidate before other posts were put round it. The answer must not change, so teachers are asked this.
    unpadded: Candidate | None = None

    @property
    def term(self) -> str:
        return self.candidate.listed_as

    @property
    def euphemistic(self) -> bool:
        return self.label not in (LITERAL, UNSURE)

    def changed(self, **changes: Any) -> Self:
        """With those fields of its candidate changed, in the sentence and in the window alike."""
        window = self.window and replace(self.window, **changes)
        return replace(self, candidate=replace(self.candidate, **changes), window=window)

    def without_meanings(self) -> Self:
        """As `classify` asks, for which a plain name is no euphemism."""
        label = LITERAL if self.plain and self.euphemistic else self.label
        return replace(
            self, candidate=self.candidate.unlisted(), window=self.window and self.window.unlisted(), label=label
        )
