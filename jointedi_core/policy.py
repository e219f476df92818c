"""A team's say in what is flagged."""

from typing import Annotated

from pydantic import Field, field_validator

from jointedi_core.categories import SEVERITIES, parse_category
from jointedi_core.lexicon.entry import Entry
from jointedi_core.settings import Settings


class Policy(Settings):
    threshold: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, description="The score that a category or a severity must reach, as death=0.9 or polite=0.8."
    )
    ignore_category: list[str] = Field([], description="A category that is never flagged.")

    @field_validator("threshold")
    @classmethod
    def _known_keys(cls, thresholds: dict[str, float]) -> dict[str, float]:
        return {
            name.lower() if name.lower() in SEVERITIES else parse_category(name): value
            for name, value in thresholds.items()
        }

    @field_validator("ignore_category")
    @classmethod
    def _known_categories(cls, names: list[str]) -> list[str]:
        return list(map(parse_category, names))

    def ignores(self, entry: Entry) -> bool:
        return entry.category in self.ignore_category

    def threshold_for(self, entry: Entry, default: float) -> float:
        """A category's threshold goes before a severity's, and both before the model's."""
        return self.threshold.get(entry.category, self.threshold.get(entry.severity, default))
