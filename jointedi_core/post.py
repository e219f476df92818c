"""A post, whatever platform it came from, and what can happen to one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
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
    # What else the platform calls it: Bluesky's `cid`, or the record's own `id` where ours differs.
    platform_ids: Mapping[str, str] = field(default_factory=dict)
    # As its author tagged it, so only a hint: ("de",).
    languages: tuple[str, ...] = ()

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts.values()))


@dataclass(frozen=True, slots=True)
class Edit(Post):
    """A post as it now stands, under the id that it always had."""


@dataclass(frozen=True, slots=True)
class Delete:
    id: str


Event = Post | Edit | Delete


def as_edit(post: Post) -> Edit:
    return Edit(*(getattr(post, each.name) for each in fields(Post)))
