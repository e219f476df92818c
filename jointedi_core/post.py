"""A post, whatever platform it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Post:
    id: str
    # Plain text by field name: {"text": …}, or {"title": …, "selftext": …}.
    texts: Mapping[str, str]
    author_id: str | None = None
    url: str | None = None
    created_at: str | None = None
    # Topic, partition and offset, or file and line.
    source: Mapping[str, str | int] = field(default_factory=dict)
    passthrough: Mapping[str, Any] = field(default_factory=dict)

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts.values()))
