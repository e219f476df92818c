"""Bluesky's Jetstream, v1 and v2."""

from collections.abc import Iterator, Sequence
from typing import Any

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.adapters.base import (
    MOST_TAGS,
    TEXT_KEYS,
    Adapter,
    Record,
    at,
    detail,
    first,
    languages_of,
    listed,
    microseconds,
    numbered,
    texts_of,
)
from jointedi_core.post import Delete, Edit, Event, Post, account_deleted

_POST = "app.bsky.feed.post"


def recognises(record: Record) -> bool:
    return str(record.get("did")).startswith("did:") and record.keys().isdisjoint(TEXT_KEYS)


def read(event: Record, _: Sequence[Record]) -> Iterator[Event]:
    # The relay's clock, which an author cannot set.
    changed_at = microseconds(event.get("time_us") or event.get("time"), per_unit=1)
    # An account with any other status may come back, with its posts.
    if at(event, "account", "status") == "deleted" and (did := first(event, "did")):
        yield account_deleted(did, changed_at)
    commit = event.get("commit", event)
    operation, record = at(commit, "operation"), at(commit, "record")
    if at(commit, "collection") != _POST or operation not in ("create", "update", "delete"):
        return
    did, key = first(event, "did"), first(commit, "rkey")
    if not (did and key and (operation == "delete" or isinstance(record, dict))):
        raise UnreadableRecord("it is a Bluesky post without its did, rkey or record")
    if operation == "delete":
        yield Delete(f"at://{did}/{_POST}/{key}", changed_at=changed_at)
        return
    yield (Edit if operation == "update" else Post)(
        id=f"at://{did}/{_POST}/{key}",
        texts=texts_of(_texts(record)),
        author_id=did,
        url=f"https://bsky.app/profile/{did}/post/{key}",
        created_at=detail(record, "createdAt"),
        platform_ids={"cid": cid} if (cid := detail(commit, "cid")) else {},
        languages=languages_of(record.get("langs")),
        changed_at=changed_at,
    )


def _texts(record: Record) -> Iterator[tuple[str, Any]]:
    text = record.get("text")
    yield "text", text
    media = at(record, "embed", "media") or record.get("embed")
    yield from numbered("alt", [*listed(at(media, "images")), *listed(at(media, "items"))], "alt")
    yield "alt", at(media, "alt")
    yield from ((f"card.{part}", at(media, "external", part)) for part in ("title", "description"))
    features = (feature for facet in listed(record.get("facets")) for feature in listed(at(facet, "features")))
    tags = [tag for tag in (*listed(record.get("tags")), *(at(each, "tag") for each in features)) if type(tag) is str]
    # A facet's tag need not be what the text shows.
    unseen = [f"#{tag}" for tag in dict.fromkeys(tags[:MOST_TAGS]) if f"#{tag}" not in str(text)]
    yield "tags", " ".join(unseen) or None


ADAPTER = Adapter("bluesky", recognises, read)
