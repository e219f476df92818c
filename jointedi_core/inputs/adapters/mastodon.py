"""Mastodon: a status, a streaming event, an admin webhook, or a row of its `statuses` table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jointedi_core.inputs.adapters.base import (
    Adapter,
    Record,
    Wrapped,
    at,
    detail,
    has_text,
    numbered,
    other_texts,
    parsed,
    texts_of,
)
from jointedi_core.inputs.adapters.plain import event_of
from jointedi_core.inputs.markup import html_to_text
from jointedi_core.post import END_OF_TIME, Delete, Event, Post

_STREAMED = ("update", "status.update", "delete")
_STREAMED_OTHERS = (
    "notification",
    "notifications_merged",
    "conversation",
    "filters_changed",
    "announcement",
    "encrypted_message",
)
_WEBHOOK_SUBJECTS = ("status", "account", "report")
# In the table, `visibility` is a number: public 0, unlisted 1, private 2, direct 3, limited 4.
_PRIVATE_IN_TABLE = ("2", "3", "4")


def recognises(record: Record) -> bool:
    if isinstance(event := record.get("event"), str) and not has_text(record):
        subject = event.partition(".")[0]
        streamed = (event in _STREAMED or subject in _STREAMED_OTHERS) and ("payload" in record or "stream" in record)
        return streamed or (subject in _WEBHOOK_SUBJECTS and "object" in record)
    if "content" in record:
        return (
            "spoiler_text" in record
            or "reblog" in record
            or ("account" in record and str(record["content"])[:3] == "<p>")
        )
    return "text" in record and "spoiler_text" in record


def read(record: Record, _: Sequence[Record]) -> Iterator[Event | Wrapped]:
    match None if has_text(record) else record.get("event"):
        case None:
            yield from _status(record)
        case "update" | "status.update" as event:
            yield Wrapped(parsed(record.get("payload")), "edit" if event == "status.update" else None)
        case "status.created" | "status.updated" as event:
            yield Wrapped(record.get("object"), "edit" if event == "status.updated" else None, "mastodon")
        case "delete":
            yield Delete(detail(record, "payload") or "", changed_at=END_OF_TIME)


def _status(status: Record) -> Iterator[Event | Wrapped]:
    # A boost has no text of its own. Its flags are the original's, with the same ids.
    if isinstance(status.get("reblog"), dict):
        yield Wrapped(status["reblog"], layout="mastodon")
        return
    content = status.get("content")
    texts = texts_of(
        [
            *other_texts(status),
            ("content", html_to_text(content)) if isinstance(content, str) else ("text", status.get("text")),
            ("spoiler_text", status.get("spoiler_text")),
            *numbered("alt", status.get("media_attachments"), "description"),
            *numbered("poll", at(status, "poll", "options"), "title"),
            *((f"card.{part}", at(status, "card", part)) for part in ("title", "description")),
        ]
    )
    event = event_of(status, texts)
    if isinstance(event, Post):
        event = replace(event, author_id=detail(status, "account", "account_id") or event.author_id)
    yield event


def is_private(record: Record) -> bool:
    return str(record.get("visibility")) in _PRIVATE_IN_TABLE


ADAPTER = Adapter("mastodon", recognises, read, is_private, ("content", "spoiler_text"))
