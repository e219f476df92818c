"""A record of a platform's own making: {"id", "text"}, or a table's row."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jointedi_core.inputs.adapters.base import (
    TEXT_KEYS,
    Adapter,
    Record,
    detail,
    first,
    languages_of,
    microseconds,
    texts_of,
)
from jointedi_core.inputs.markup import html_to_text
from jointedi_core.post import CLOCKS_AHEAD_SECONDS, Delete, Event, Post, Source, as_edit

_TITLE_AND_METADATA = {"title", "id", "post_id", "author", "author_id", "url", "created_at"}
_AUTHOR_KEYS = ("author_id", "user_id", "author", "user", "from_id", "event_author")
_PRIVACY_KEYS = ("visibility", "private", "is_private")
# In lower case. Debezium adds the first to a flattened delete, and the others are a table's own soft delete.
_DELETED_MARKS = ("__deleted", "deleted", "is_deleted", "isdeleted", "removed", "is_removed", "isremoved")
_DELETED_TIMES = ("deleted_at", "deletedat", "removed_at", "removedat")
_DELETED_KEYS = (*_DELETED_MARKS, *_DELETED_TIMES)
# What Debezium can add to a flattened row.
_CHANGE_TIMES = ("__source_ts_ms", "__ts_ms")
_YES = ("true", "t", "yes", "1")
# A column that may not be null says "never" with a time about 1970.
_ABOUT_1970 = 366 * 86_400 * 10**6
# What Debezium sends for a long text that an update left alone.
UNCHANGED = "__debezium_unavailable_value"


def recognises(record: Record) -> bool:
    # A title alone, among fields that we do not know, may head a text in one of them.
    has_only_a_title = "title" in record and record.keys() <= _TITLE_AND_METADATA
    if "text" in record or "content" in record or has_only_a_title:
        return True
    # With other fields and no text, it may be a row of another table.
    has_only_an_id = all(key.lower() in _DELETED_KEYS for key in record.keys() - {"id", "post_id"})
    return ("__deleted" in record or has_only_an_id) and _is_deleted(record)


def read(record: Record, _: Sequence[Record]) -> Iterator[Event]:
    # Beside `text`, the others may be anything.
    keys = [key for key in TEXT_KEYS if key == "text" or "text" not in record or type(record.get(key)) is str]
    texts = texts_of((key, record.get(key)) for key in keys)
    if texts.get("content", "").startswith("<p>"):
        texts["content"] = html_to_text(texts["content"])
    yield event_of(record, texts)


def event_of(record: Record, texts: dict[str, str]) -> Event:
    post = post_of(record, texts)
    changed_at = microseconds(first(record, *_CHANGE_TIMES), per_unit=1000)
    if _is_deleted(record) or record.get("__op") == "d":
        # Not the time of a soft delete, since a restore has none to set against it.
        return Delete(post.id, changed_at=changed_at)
    if UNCHANGED in texts.values():
        sent = {name: text for name, text in texts.items() if text != UNCHANGED}
        post = replace(post, texts=sent, unchanged=tuple(name for name in texts if name not in sent))
    if record.get("edited_at") or record.get("__op") in ("u", "r"):
        return as_edit(post, changed_at or microseconds(record.get("edited_at")))
    return replace(post, changed_at=changed_at) if changed_at else post


def _is_deleted(record: Record) -> bool:
    """A time that is yet to come is an expiry, and the post is still up."""
    return any(
        str(value).lower() in _YES if key in _DELETED_MARKS else _ABOUT_1970 < microseconds(value) < _soon()
        for key, value in zip(map(str.lower, record), record.values(), strict=True)
        if key in _DELETED_KEYS
    )


def _soon() -> float:
    """Now, by a clock that may be a little ahead."""
    return (time.time() + CLOCKS_AHEAD_SECONDS) * 10**6


def post_of(record: Record, texts: dict[str, str], fallback_id: str = "", source: Source | None = None) -> Post:
    return Post(
        id=first(record, "id", "post_id", "event_id") or fallback_id,
        source=source or {},
        texts=texts,
        author_id=detail(record, *_AUTHOR_KEYS),
        url=detail(record, "url", "link", "uri"),
        created_at=detail(record, "created_at", "timestamp", "event_time"),
        languages=languages_of(record.get("lang") or record.get("language")),
    )


def is_marked_private(record: Record) -> bool:
    """Of any record, and of any envelope round it."""
    said = {key.lower(): str(value).lower() for key, value in record.items() if key.lower() in _PRIVACY_KEYS}
    return said.pop("visibility", "") in ("private", "direct", "limited") or any(each in _YES for each in said.values())


_TELLTALES = (*TEXT_KEYS[1:], "edited_at", "__op", *_CHANGE_TIMES, *_DELETED_KEYS, *_PRIVACY_KEYS)
ADAPTER = Adapter("plain", recognises, read, telltales=_TELLTALES)
