"""X: posts of API v2 and v1.1, deletes from the compliance and activity streams, and direct messages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from threading import local
from typing import Any

from jointedi_core.inputs.adapters.base import (
    Adapter,
    Record,
    Wrapped,
    at,
    first,
    has_any,
    has_text,
    listed,
    numbered,
    other_texts,
    texts_of,
)
from jointedi_core.inputs.adapters.plain import post_of
from jointedi_core.inputs.markup import decode_entities
from jointedi_core.post import END_OF_TIME, Delete, Edit, Event, account_deleted, as_edit

# The API's description now says "post" where its samples still say "tweet".
_HISTORY = ("edit_history_tweet_ids", "edit_history_post_ids")
_REFERENCES = ("referenced_tweets", "referenced_posts")
_LONG_FORMS = ("note_tweet", "note_post")
_OF_A_POST = (*_HISTORY, *_REFERENCES, *_LONG_FORMS, "id_str", "extended_tweet")
_OF_A_MESSAGE = ("dm_conversation_id", "message_create", "direct_message_events", "sender_screen_name")
_NOTICES = ("delete", "tweet_edit", "user_delete", "withheld", "drop", "undrop")
# Between the revisions of two versions, with room for the notice of the edit.
_STEP = 2


def recognises(record: Record) -> bool:
    if "text" in record or "full_text" in record:
        return not record.keys().isdisjoint(_OF_A_POST) or is_private(record)
    if has_text(record):
        return False
    if record.get("event_type") in ("post.create", "post.delete") and isinstance(record.get("payload"), dict):
        return "text" in record["payload"] or record["event_type"] == "post.delete"
    return is_private(record) or any(isinstance(record.get(key), dict) for key in (*_NOTICES, "tweet"))


def read(record: Record, outer: Sequence[Record]) -> Iterator[Event | Wrapped]:
    if "text" in record or "full_text" in record:
        yield _repost(record, outer) or _post(record, outer)
    elif deleted := at(record, "delete", "tweet") or at(record, "delete", "status"):
        yield Delete(first(deleted, "id_str", "id") or "", changed_at=END_OF_TIME)
    elif author_id := first(at(record, "user_delete", "user"), "id_str", "id"):
        yield account_deleted(author_id)
    elif first_id := first(record.get("tweet_edit"), "initial_tweet_id"):
        # It has no text. It comes just before the version that it tells of, whichever of the two arrives first.
        edits = max(1, len(listed(record["tweet_edit"].get("edit_tweet_ids"))) - 1)
        yield Edit(first_id, {}, changed_at=_STEP * edits - 1)
    elif record.get("event_type") == "post.delete":
        yield Wrapped(record.get("payload"), "delete", "x", END_OF_TIME)
    elif "payload" in record:
        yield Wrapped(record["payload"], layout="x")
    elif isinstance(message := record.get("message_create"), dict):
        texts = texts_of([("text", at(message, "message_data", "text"))])
        yield replace(post_of(record, texts), author_id=first(message, "sender_id"))
    else:
        # An account's archive has each post under `tweet`.
        yield Wrapped(record.get("tweet") or record.get("direct_message_events"), layout="x")


def _repost(record: Record, outer: Sequence[Record]) -> Wrapped | None:
    """A repost's text is cut short, and is not its sender's."""
    if isinstance(record.get("retweeted_status"), dict):
        return Wrapped(record["retweeted_status"], layout="x")
    for reference in listed(_either(record, _REFERENCES)):
        if at(reference, "type") in ("retweeted", "reposted") and (post_id := first(reference, "id")):
            included = iter(_included(outer, ("tweets", "posts"), "id", post_id))
            # An original that named itself would go round for ever.
            original = {key: value for key, value in next(included, {}).items() if key not in _REFERENCES}
            return Wrapped(original or {"id": post_id, "text": record.get("text"), "author_id": None}, layout="x")
    return None


def _post(record: Record, outer: Sequence[Record]) -> Event:
    whole = record["extended_tweet"] if isinstance(record.get("extended_tweet"), dict) else record
    text = at(_either(record, _LONG_FORMS), "text") or whole.get("full_text") or record.get("text")
    media = _included(outer, ["media"], "media_key", at(record, "attachments", "media_keys"))
    poll = next(iter(_included(outer, ["polls"], "id", at(record, "attachments", "poll_ids"))), None)
    card = next((each for each in listed(at(record, "entities", "urls")) if at(each, "title")), None)
    named = [
        *other_texts(record),
        ("text", decode_entities(text) if isinstance(text, str) else text),
        *numbered("alt", media, "alt_text"),
        *numbered("alt", at(whole, "extended_entities", "media"), "ext_alt_text"),
        *numbered("poll", at(poll, "options"), "label"),
        *((f"card.{part}", at(card, part)) for part in ("title", "description")),
    ]
    post = post_of(record, texts_of(named))
    own_id = first(record, "id_str") or post.id
    if not post.url and own_id.isdigit() and ("author_id" in record or not record.keys().isdisjoint(_OF_A_POST)):
        post = replace(post, url=f"https://x.com/i/status/{own_id}")
    # Each edit has a new id. The history begins with the one that stays.
    history = list(filter(str.isdigit, map(str, listed(_either(record, _HISTORY)))))
    first_id = next(iter(history), own_id)
    post = replace(post, id=first_id, author_id=post.author_id or first(record, "sender_id"))
    if first_id == own_id:
        return post
    # X gives no time for an edit, but its place in the history orders it as well.
    place = history.index(own_id) if own_id in history else 0
    return as_edit(replace(post, platform_ids={"id": own_id}), _STEP * place)


def _either(record: Record, keys: Sequence[str]) -> Any:
    return next((record[key] for key in keys if record.get(key)), None)


def _included(outer: Sequence[Record], kinds: Sequence[str], key: str, wanted: Any) -> list[Record]:
    """What the envelope's `includes` holds under those ids."""
    envelope = next((each for each in outer if isinstance(each.get("includes"), dict)), None)
    if not (envelope and wanted):
        return []
    index = _INDEXES.of(envelope["includes"])
    found = (index.get((kind, key, str(each))) for each in listed(wanted) for kind in kinds)
    return [each for each in found if each]


class _LastIndex(local):
    """A page's posts all look into the same `includes`, so it is indexed once."""

    includes: Record | None = None
    index: dict[tuple[str, str, str], Record]

    def of(self, includes: Record) -> dict[tuple[str, str, str], Record]:
        if includes is not self.includes:
            self.includes, self.index = (
                includes,
                {
                    (kind, key, str(item[key])): item
                    for kind, items in includes.items()
                    for item in listed(items)
                    for key in ("id", "media_key")
                    if at(item, key)
                },
            )
        return self.index


_INDEXES = _LastIndex()


def is_private(record: Record) -> bool:
    return has_any(record, _OF_A_MESSAGE)


ADAPTER = Adapter("x", recognises, read, is_private, (*_OF_A_POST, *_OF_A_MESSAGE))
