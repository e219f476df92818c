"""The record that moderators receive. docs/flags.md describes each field."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import orjson

from jointedi_core.categories import Language, Severity

SCHEMA = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Flag:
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

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=dict)

    @classmethod
    def from_json(cls, record: bytes | str) -> Self | None:
        """None for a record of another type. Fields that this release does not know are passed over."""
        try:
            value = orjson.loads(record)
            return cls(**{name: value[name] for name in FLAG_FIELDS}) if value["type"] == "flag" else None
        except (ValueError, KeyError, TypeError):
            return None


FLAG_FIELDS = tuple(field.name for field in fields(Flag))
