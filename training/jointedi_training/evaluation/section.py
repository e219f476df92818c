"""One part of an evaluation, ready to be printed, drawn or dumped."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from jointedi_core.categories import LITERAL
from jointedi_core.intents import STANCES, intent_of

SectionName = Literal[
    "checks",
    "risk",
    "behaviour",
    "neighbours",
    "classify",
    "dialect",
    "stream",
    "equal-cost",
    "first-stage",
    "cases",
    "intent",
    "priority",
    "identity",
    "new-terms",
    "calibration",
    "cloaking",
    "bme",
    "discovery",
]
_SHOWN = ("context", "truth", "said", "score")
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
    # The labelled stances, if any; and what the detector made of the post.
    stances: frozenset[str] = frozenset()
    intent: str | None = None
    at_risk: bool = False

    @property
    def flagged(self) -> bool:
        return self.said != LITERAL

    @property
    def true_intent(self) -> str | None:
        return next((intent_of(stance) for stance in STANCES if stance in self.stances), None)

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
        return self.figures | {
            "mistakes": [{name: getattr(row, name) for name in _SHOWN} for row in self.worst(mistakes)]
        }

    def tables_with_mistakes(self, count: int) -> list[Table]:
        rows = [[row.truth, row.said, f"{row.score:.2f}", row.context] for row in self.worst(count)]
        worst = Table(f"Worst mistakes: {self.name}", ["truth", "said", "score", "context"], rows)
        return [*self.tables, worst] if rows else self.tables


def figure_table(title: str, columns: dict[str, dict[str, float]]) -> Table:
    """A row for each figure, under the name that it has in JSON."""
    names = next(iter(columns.values()), {})
    rows = [[name.replace("_", " "), *(f"{round(each[name], 3):g}" for each in columns.values())] for name in names]
    return Table(title, ["", *columns], rows)


def percent(share: float) -> str:
    return f"{100 * share:.2f}"
