"""One part of an evaluation, ready to be printed, drawn or dumped."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from jointedi_core.categories import LITERAL

SectionName = Literal["bme", "stream", "identity", "calibration", "new-terms", "cloaking", "discovery"]
LANGUAGE_NAMES = {"en": "English", "zh": "Chinese"}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True, slots=True)
class Judged:
    context: str
    truth: str
    said: str
    score: float

    @property
    def surprise(self) -> float:
        return self.score if self.truth == LITERAL else 1 - self.score


@dataclass
class Section:
    name: str
    figures: dict[str, Any] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    # By title. The report draws each set's confusions, precision and recall, and calibration.
    plotted: dict[str, list[Judged]] = field(default_factory=dict)
    mistakes: list[Judged] = field(default_factory=list)

    def note_mistakes(self, judged: list[Judged]) -> None:
        self.mistakes += (row for row in judged if row.truth != row.said)

    def worst(self, count: int) -> list[Judged]:
        return sorted(self.mistakes, key=lambda row: -row.surprise)[:count]

    def as_json(self, mistakes: int) -> dict[str, Any]:
        return self.figures | {"mistakes": self.worst(mistakes)}

    def tables_with_mistakes(self, count: int) -> list[Table]:
        rows = [[row.truth, row.said, f"{row.score:.2f}", row.context] for row in self.worst(count)]
        worst = Table(f"Worst mistakes: {self.name}", ["truth", "said", "score", "context"], rows)
        return [*self.tables, worst] if rows else self.tables


def percent(share: float) -> str:
    return f"{100 * share:.2f}"
