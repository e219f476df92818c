"""Reddit: a link, comment or message, bare or as a thing, a listing, and the replies under a comment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from jointedi_core.inputs.adapters.base import (
    TEXT_KEYS,
    Adapter,
    Record,
    Wrapped,
    at,
    detail,
    has_text,
    microseconds,
    numbered,
    texts_of,
)
from jointedi_core.inputs.adapters.plain import event_of
from jointedi_core.inputs.markup import decode_entities
from jointedi_core.post import END_OF_TIME, Delete, Event, Post, as_edit

_COMMENT, _LINK, _MESSAGE = "t1", "t3", "t4"
_KINDS = (_COMMENT, "t2", _LINK, _MESSAGE, "t5", "t6", "more", "Listing")
_FULL_NAME = re.compile(r"(t[134])_[a-z0-9]+")
_BY_AUTHOR = "[deleted]"
_GONE = (_BY_AUTHOR, "[removed]", "[ Removed by Reddit ]")
_LATEST_EPOCH_SECOND = 1e11


def recognises(record: Record) -> bool:
    return _is_thing(record) or ("text" not in record and ("body" in record or "selftext" in record))


def read(record: Record, outer: Sequence[Record]) -> Iterator[Event | Wrapped]:
    if not _is_thing(record):
        yield from _events(record, _kind_of(record, outer))
        if at(record, "replies", "kind") == "Listing":
            yield Wrapped(record["replies"])
    elif record["kind"] == "Listing":
        yield Wrapped(at(record, "data", "children") or record["data"])
    elif record["kind"] in (_COMMENT, _LINK, _MESSAGE):
        yield Wrapped(record["data"], layout="reddit")


def _is_thing(record: Record) -> bool:
    return record.get("kind") in _KINDS and isinstance(record.get("data"), dict | list) and not has_text(record)


def _kind_of(record: Record, outer: Sequence[Record]) -> str | None:
    """None for a record that has only a `body`, and may be anyone's."""
    if named := _FULL_NAME.fullmatch(str(record.get("name"))):
        return named[1]
    if outer and outer[0].get("kind") in (_COMMENT, _LINK, _MESSAGE):
        return str(outer[0]["kind"])
    if str(record.get("link_id")).startswith("t3_"):
        return _COMMENT
    return _LINK if "selftext" in record and "subreddit" in record else None


def _events(thing: Record, kind: str | None) -> list[Event]:
    named = [
        (key, thing.get(key)) for key in (*TEXT_KEYS, "subject") if key != "content" or type(thing.get(key)) is str
    ]
    named += numbered("poll", at(thing, "poll_data", "options"), "text")
    named += numbered("caption", at(thing, "gallery_data", "items"), "caption")
    texts = {name: decode_entities(text) for name, text in texts_of(named).items()}
    post = event_of(thing, texts)
    own_id = post.id
    # An id is unique only among things of one kind.
    if kind and own_id and not _FULL_NAME.fullmatch(own_id):
        post = replace(post, id=f"{kind}_{own_id}")
    if not isinstance(post, Post):
        return [post]
    if kind and texts.get("body") in _GONE:
        return [_delete(post, texts["body"])]
    post = replace(
        post,
        author_id=None if post.author_id in _GONE else post.author_id,
        platform_ids={} if post.id == own_id else {"id": own_id},
    )
    if (permalink := detail(thing, "permalink")) and permalink.startswith("/"):
        post = replace(post, url=f"https://www.reddit.com{permalink}")
    if isinstance(created := thing.get("created_utc"), int | float) and 0 < created < _LATEST_EPOCH_SECOND:
        post = replace(post, created_at=datetime.fromtimestamp(created, UTC).isoformat())
    deletes = []
    if kind and texts.get("selftext") in _GONE:
        # A link keeps its title when its text is removed.
        left = {name: text for name, text in texts.items() if name != "selftext" and text not in _GONE}
        deletes = [replace(_delete(post, texts["selftext"]), unchanged=tuple(left))]
        post = replace(post, texts=left, unchanged=("selftext",))
    edited = thing.get("edited")
    return [*deletes, as_edit(post, microseconds(edited)) if str(edited or False).lower() != "false" else post]


def _delete(post: Post, mark: str) -> Delete:
    """Only what moderators removed can be restored."""
    if mark != _BY_AUTHOR:
        return Delete(post.id, cause="removed")
    # A real delete takes the author's name too. One who only typed the word must not shield their later edits.
    return Delete(post.id, changed_at=END_OF_TIME if post.author_id in (None, _BY_AUTHOR) else 0)


def is_private(record: Record) -> bool:
    is_sent = record.get("was_comment") is False and "dest" in record
    return is_sent or _MESSAGE in (record.get("kind"), _kind_of(record, ()))


ADAPTER = Adapter("reddit", recognises, read, is_private)
