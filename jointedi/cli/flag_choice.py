"""Which flags `scan` and `tail` show, and in what order."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from jointedi_core.categories import Severity, name_key, parse_category
from jointedi_core.flag import Flag
from jointedi_core.intents import Intent
from jointedi_core.priority import area_keys
from jointedi_core.retraction import Retraction
from jointedi_core.settings import Settings


class ChoiceSettings(Settings):
    intent: list[Intent] = Field([], description="Only flags of this intent: offer, seek, attack, self or mention.")
    area: list[str] = Field([], description="Only flags of this area; `hate` takes in `hate.race`.")
    category: list[str] = Field([], description="Only flags of this category.")
    severity: Severity | None = Field(None, description="Only flags of this severity.")
    min_priority: float = Field(0, ge=0, le=1, description="Only flags of at least this priority.")
    sort: Literal["arrival", "priority"] = Field(
        "arrival", description="By priority, the highest is first, and nothing shows until all is read."
    )
    retractions: bool = Field(False, description="Also show a retraction for each edit and delete.")

    @field_validator("intent", mode="before")
    @classmethod
    def _any_case(cls, names: list[object]) -> list[str]:
        return [str(name).strip().lower() for name in names]

    @field_validator("area")
    @classmethod
    def _plain_areas(cls, names: list[str]) -> list[str]:
        return list(map(name_key, names))

    @field_validator("category")
    @classmethod
    def _plain_categories(cls, names: list[str]) -> list[str]:
        return list(map(parse_category, names))

    def wants(self, flag: Flag) -> bool:
        return (
            self.severity in (None, flag.severity)
            and (not self.intent or flag.intent in self.intent)
            and (not self.area or any(key in self.area for key in area_keys(flag.area)))
            and (not self.category or flag.category in self.category)
            and flag.rank >= self.min_priority
        )

    def chosen(self, records: Iterable[Flag | Retraction]) -> Iterable[Flag | Retraction]:
        """In order of priority, the retractions come last, and so still follow what they withdraw."""
        wanted = (each for each in records if (self.wants(each) if isinstance(each, Flag) else self.retractions))
        if self.sort == "arrival":
            return wanted
        return sorted(wanted, key=lambda each: -each.rank if isinstance(each, Flag) else 1)
