"""ActivityPub: an object such as a Note, an activity round one, or a collection of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from jointedi_core.inputs.adapters.base import (
    MOST_TAGS,
    Adapter,
    Record,
    Wrapped,
    as_identifier,
    at,
    detail,
    first,
    has_text,
    languages_of,
    listed,
    microseconds,
    numbered,
    texts_of,
)
from jointedi_core.inputs.markup import html_to_text
from jointedi_core.post import END_OF_TIME, Delete, Event, Post, account_deleted, as_edit

_POSTS = ("Note", "Article", "Page", "Question", "Image", "Video", "Audio", "Event", "ChatMessage")
_PUBLIC = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
_AUDIENCES = ("to", "cc", "bto", "bcc", "audience")
_SERVER = re.compile(r"https?://[^/?#]+", re.IGNORECASE)


def recognises(record: Record) -> bool:
    if "text" in record:
        return False
    if "@context" in record and "activitystreams" in str(record["@context"]):
        return True
    if "attributedTo" in record:
        return record.get("type") in _POSTS
    return "actor" in record and "object" in record and "type" in record and not has_text(record)


def read(record: Record, outer: Sequence[Record]) -> Iterator[Event | Wrapped]:
    kind, subject, actor = _kind(record), record.get("object"), as_identifier(record.get("actor"))
    if kind in _POSTS:
        post = _post(record)
        is_edit = record.get("updated") or (outer and _kind(outer[0]) == "Update")
        yield replace(as_edit(post), by=post.author_id) if is_edit else post
    elif kind in ("Delete", "Update") and not _may_change(actor, subject):
        return
    elif kind == "Delete" and actor and actor == as_identifier(subject):
        yield account_deleted(actor)
    elif kind == "Delete":
        # Servers keep a tombstone, and refuse a Create that arrives after it.
        yield Delete(as_identifier(subject) or "", changed_at=END_OF_TIME, by=actor)
    # An announcement is credited to the author of its object, which is often only a link.
    elif kind in ("Create", "Update", "Announce") and isinstance(subject, dict):
        yield Wrapped(subject, "edit" if kind == "Update" else None, "activitypub")
    elif items := record.get("orderedItems") or record.get("items"):
        yield Wrapped([item for item in listed(items) if isinstance(item, dict)], layout="activitypub")


def _kind(record: Record) -> Any:
    return next(iter(listed(record.get("type"))), None)


def _may_change(actor: str | None, subject: Any) -> bool:
    """As far as the activity itself can tell. Who wrote a post on the actor's own server is known only to its flags."""
    authors = list(map(as_identifier, listed(at(subject, "attributedTo"))))
    servers = {found[0].lower() for name in (actor, as_identifier(subject)) if (found := _SERVER.match(name or ""))}
    return len(servers) < 2 and (not (actor and authors) or actor in authors)


def _post(record: Record) -> Post:
    translations: Record = record["contentMap"] if isinstance(record.get("contentMap"), dict) else {}
    markup: list[tuple[str, Any]] = [("content", record.get("content")), ("summary", record.get("summary"))]
    markup += ((f"content.{tag[:35]}", text) for tag, text in translations.items() if text != record.get("content"))
    texts = {name: html_to_text(text) for name, text in markup if isinstance(text, str)}
    tags = (at(tag, "name") for tag in listed(record.get("tag"))[:MOST_TAGS] if at(tag, "type") == "Hashtag")
    shown = texts.get("content", "").lower()
    others = [
        ("title", record.get("name")),
        *numbered("alt", record.get("attachment"), "name"),
        *numbered("poll", record.get("oneOf") or record.get("anyOf"), "name"),
        ("tags", " ".join(tag for tag in tags if isinstance(tag, str) and tag.lower() not in shown) or None),
    ]
    return Post(
        id=first(record, "id") or "",
        texts=texts_of([*texts.items(), *others]),
        author_id=detail({"author": next(iter(listed(record.get("attributedTo"))), None)}, "author"),
        url=detail(record, "url", "id"),
        created_at=detail(record, "published"),
        languages=languages_of(list(translations)),
        changed_at=microseconds(record.get("updated")),
    )


def is_private(record: Record) -> bool:
    """It says whom it is for, and that is not the public."""
    addressees = [as_identifier(each) for key in _AUDIENCES for each in listed(record.get(key))]
    return not record.keys().isdisjoint(_AUDIENCES) and not any(addressee in _PUBLIC for addressee in addressees)


ADAPTER = Adapter("activitypub", recognises, read, is_private)
