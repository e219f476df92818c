"""The record that moderators receive. docs/flags.md describes each field."""

import dataclasses
from collections.abc import Container, Mapping
from dataclasses import dataclass, fields
from typing import Any

import orjson
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from jointedi_core.categories import Language, Severity
from jointedi_core.intents import SELF_HARM, Intent

SCHEMA = 1
# The type of a candidate that was not flagged, drawn for review so that misses get seen.
SAMPLE = "sample"
FOR_REVIEW = ("flag", SAMPLE)


@with_config(ConfigDict(defer_build=True))
@dataclass(frozen=True, slots=True, kw_only=True)
class Flag:
    """One use of a term in its coded or softened sense."""

    schema: int = SCHEMA
    type: str = "flag"
    flag_id: str
    post_id: str
    field: str
    start: int
    end: int
    text: str
    term: str
    meaning: str
    language: Language
    category: str
    severity: Severity
    area: str
    score: float
    threshold: float
    sentence: str
    sentence_start: int
    author_id: str | None
    url: str | None
    created_at: str | None
    source: Mapping[str, str | int]
    passthrough: Mapping[str, Any]
    model_version: str
    lexicon_version: str
    # None from a model that does not tell intent, and in a flag that 0.1 wrote.
    intent: Intent | None = None
    # None only in a flag that 0.1 wrote.
    priority: float | None = None
    platform_ids: Mapping[str, str] = dataclasses.field(default_factory=dict)
    cut_short: bool = False

    @property
    def rank(self) -> float:
        """The priority, or for a flag that has none a guess from what it does have."""
        if self.priority is not None:
            return self.priority
        return 0.9 if self.area == SELF_HARM else 0.5 if self.severity == "coded" else 0.1

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=dict)

    @staticmethod
    def from_json(record: bytes | str, types: Container[str] = ("flag",)) -> "Flag | None":
        """None for a record of another type. Fields that this release does not know are passed over."""
        try:
            flag = _ADAPTER.validate_json(record)
        except ValidationError:
            return None
        return flag if flag.type in types else None


FLAG_FIELDS = tuple(field.name for field in fields(Flag))
_ADAPTER = TypeAdapter(Flag)


def flag_json_schema() -> dict[str, Any]:
    """Every field is always there, those with a default too."""
    schema = _ADAPTER.json_schema(mode="serialization") | {"required": list(FLAG_FIELDS)}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
