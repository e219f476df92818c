"""Each platform's post. A layout gives no post for a record that it knows to be something else."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.envelopes import TEXT_KEYS, Record
from jointedi_core.inputs.markup import decode_entities, html_to_text
from jointedi_core.post import Post

_TITLE_AND_METADATA = {"title", "id", "post_id", "author", "author_id", "url", "created_at"}
_BLUESKY_POST = "app.bsky.feed.post"
_LATEST_EPOCH_SECOND = 1e11


def posts_in(record: Record) -> list[Post] | None:
    """None if the record has no text field that a layout knows. A post with no id has an empty one."""
    if str(record.get("did")).startswith("did:") and record.keys().isdisjoint(TEXT_KEYS):
        return _bluesky(record)
    if "content" in record and ("spoiler_text" in record or "reblog" in record or _is_html(record["content"])):
        return [_mastodon(record)]
    if "note_tweet" in record or "edit_history_tweet_ids" in record:
        return [_tweet(record)]
    if "text" not in record and ("body" in record or "selftext" in record):
        return [_reddit(record)]
    # A title alone, among fields that we do not know, may head a text in one of them.
    if "text" in record or "content" in record or ("title" in record and record.keys() <= _TITLE_AND_METADATA):
        # Beside `text`, the others may be anything.
        keys = [key for key in TEXT_KEYS if key == "text" or "text" not in record or type(record.get(key)) is str]
        return [plain_post(record, texts_of((key, record.get(key)) for key in keys))]
    return None


def plain_post(record: Record, texts: dict[str, str]) -> Post:
    return Post(
        id=_first(record, "id", "post_id", "event_id") or "",
        texts=texts,
        author_id=_first(record, "author_id", "user_id", "author", "user", "event_author"),
        url=_first(record, "url", "link", "uri"),
        created_at=_first(record, "created_at", "timestamp", "event_time"),
    )


def is_private(record: Record) -> bool:
    """Of a post or an envelope round it."""
    said = {
        key.lower(): str(value).lower() for key, value in record.items() if key.lower() in ("visibility", "private")
    }
    return said.get("visibility") in ("private", "direct") or said.get("private") in ("true", "yes", "1")


def texts_of(named: Iterable[tuple[str, Any]]) -> dict[str, str]:
    texts = {}
    for name, text in named:
        if isinstance(text, str):
            texts[name] = text
        elif text is not None:
            raise UnreadableRecord(f"its `{name}` is not a string; name the text with --text-field")
    return texts


def as_identifier(value: Any) -> str | None:
    if isinstance(value, dict):
        value = value.get("id")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None if type(value) in (str, int, float) else None


def _first(record: Record, *keys: str) -> str | None:
    return next(filter(None, (as_identifier(record[key]) for key in keys if key in record)), None)


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _numbered(name: str, items: Any, key: str) -> list[tuple[str, Any]]:
    listed = items if isinstance(items, list) else []
    return [(f"{name}.{index}", _at(item, key)) for index, item in enumerate(listed)]


def _is_html(content: Any) -> bool:
    return isinstance(content, str) and content.startswith("<p>")


def _bluesky(event: Record) -> list[Post]:
    commit = event.get("commit", event)
    record = _at(commit, "record")
    if _at(commit, "collection") != _BLUESKY_POST or _at(commit, "operation") not in ("create", "update"):
        return []
    did, key = as_identifier(event["did"]), _first(commit, "rkey")
    if not (did and key and isinstance(record, dict)):
        raise UnreadableRecord("it is a Bluesky post without its did, rkey or record")
    media = _at(record, "embed", "media") or record.get("embed")
    named = [("text", record.get("text")), *_numbered("alt", _at(media, "images"), "alt"), ("alt", _at(media, "alt"))]
    url = f"https://bsky.app/profile/{did}/post/{key}"
    return [Post(f"at://{did}/{_BLUESKY_POST}/{key}", texts_of(named), did, url, _first(record, "createdAt"))]


def _mastodon(status: Record) -> Post:
    # A boost has no text of its own. Its flags are the original's, with the same ids.
    if isinstance(status.get("reblog"), dict):
        status = status["reblog"]
    texts = texts_of(
        [
            ("content", status.get("content")),
            ("spoiler_text", status.get("spoiler_text")),
            *_numbered("alt", status.get("media_attachments"), "description"),
            *_numbered("poll", _at(status, "poll", "options"), "title"),
        ]
    )
    if "content" in texts:
        texts["content"] = html_to_text(texts["content"])
    post = plain_post(status, texts)
    return replace(post, author_id=_first(status, "account") or post.author_id)


def _tweet(tweet: Record) -> Post:
    texts = texts_of([("text", _at(tweet, "note_tweet", "text") or tweet.get("text"))])
    post = plain_post(tweet, {name: decode_entities(text) for name, text in texts.items()})
    if not post.url and post.id.isdigit() and ("edit_history_tweet_ids" in tweet or "author_id" in tweet):
        return replace(post, url=f"https://x.com/i/status/{post.id}")
    return post


def _reddit(thing: Record) -> Post:
    texts = texts_of((key, thing.get(key)) for key in TEXT_KEYS if key != "content" or type(thing.get(key)) is str)
    post = plain_post(thing, {name: decode_entities(text) for name, text in texts.items()})
    if (permalink := _first(thing, "permalink")) and permalink.startswith("/"):
        post = replace(post, url=f"https://www.reddit.com{permalink}")
    if isinstance(created := thing.get("created_utc"), int | float) and 0 < created < _LATEST_EPOCH_SECOND:
        post = replace(post, created_at=datetime.fromtimestamp(created, UTC).isoformat())
    return post
