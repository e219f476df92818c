"""The record that moderators receive. docs/flags.md describes each field."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Final, Literal

import orjson

from jointedi_core.categories import Language, Severity
from jointedi_core.intents import RISK_AREAS, SELF_HARM, Intent
from jointedi_core.post import Post, Source

SCHEMA = 1
# The type of a candidate that was not flagged, drawn for review so that misses get seen.
SAMPLE: Final = "sample"
AT_RISK_PRIORITY = 0.9
# Above it lie offers, requests, attacks and people at risk.
URGENT_PRIORITY = 0.5
# From the least to the most.
URGENCIES = ("quiet", "urgent", "at_risk")


@dataclass(frozen=True, slots=True, kw_only=True)
class Flag:
    """One use of a term in its coded or softened sense."""

    schema: int = SCHEMA
    type: Literal["flag", "sample"] = "flag"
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
    source: Source
    passthrough: Mapping[str, Any]
    model_version: str
    lexicon_version: str
    # None from a model that does not tell intent, and in a flag that 0.1 wrote.
    intent: Intent | None = None
    # None only in a flag that 0.1 wrote.
    priority: float | None = None
    platform_ids: Mapping[str, str] = dataclasses.field(default_factory=dict)
    cut_short: bool = False
    # Of the post's version. See retraction.is_before.
    revision: int = 0

    @property
    def rank(self) -> float:
        """The priority, or for a flag that has none a guess from what it does have."""
        if self.priority is not None:
            return self.priority
        return 0.9 if self.area == SELF_HARM else 0.5 if self.severity == "coded" else 0.1

    @property
    def is_at_risk(self) -> bool:
        """Whether it tells of a person at risk."""
        return self.type != SAMPLE and self.area in RISK_AREAS and self.rank >= AT_RISK_PRIORITY

    @property
    def urgency(self) -> str:
        return "at_risk" if self.is_at_risk else "urgent" if self.rank >= URGENT_PRIORITY else "quiet"

    def is_quoted_from(self, post: Post) -> bool:
        return self.post_id == post.id and post.texts.get(self.field, "").startswith(self.sentence, self.sentence_start)

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=dict)


FLAG_FIELDS = tuple(field.name for field in fields(Flag))
