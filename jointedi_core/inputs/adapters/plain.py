"""A record of a platform's own making: {"id", "text"}, or a table's row."""

from collections.abc import Iterator, Sequence

from jointedi_core.inputs.adapters.base import TEXT_KEYS, Adapter, Record, detail, first, languages_of, texts_of
from jointedi_core.inputs.markup import html_to_text
from jointedi_core.post import Delete, Event, Post

_TITLE_AND_METADATA = {"title", "id", "post_id", "author", "author_id", "url", "created_at"}
_AUTHOR_KEYS = ("author_id", "user_id", "author", "user", "from_id", "event_author")
# What Debezium sends for a long text that an update left alone.
_UNCHANGED = "__debezium_unavailable_value"


def recognises(record: Record) -> bool:
    # A title alone, among fields that we do not know, may head a text in one of them.
    return "text" in record or "content" in record or ("title" in record and record.keys() <= _TITLE_AND_METADATA)


def read(record: Record, _: Sequence[Record]) -> Iterator[Event]:
    # Beside `text`, the others may be anything.
    keys = [key for key in TEXT_KEYS if key == "text" or "text" not in record or type(record.get(key)) is str]
    texts = texts_of((key, record[key]) for key in keys if record.get(key, _UNCHANGED) != _UNCHANGED)
    if texts.get("content", "").startswith("<p>"):
        texts["content"] = html_to_text(texts["content"])
    yield event_of(record, texts)


def event_of(record: Record, texts: dict[str, str]) -> Event:
    post = post_of(record, texts)
    # Debezium's flattened delete is the old row with this added.
    return Delete(post.id) if str(record.get("__deleted")).lower() == "true" else post


def post_of(record: Record, texts: dict[str, str]) -> Post:
    return Post(
        id=first(record, "id", "post_id", "event_id") or "",
        texts=texts,
        author_id=detail(record, *_AUTHOR_KEYS),
        url=detail(record, "url", "link", "uri"),
        created_at=detail(record, "created_at", "timestamp", "event_time"),
        languages=languages_of(record.get("lang") or record.get("language")),
    )


def is_marked_private(record: Record) -> bool:
    """Of any record, and of any envelope round it."""
    said = {
        key.lower(): str(value).lower() for key, value in record.items() if key.lower() in ("visibility", "private")
    }
    return said.get("visibility") in ("private", "direct", "limited") or said.get("private") in ("true", "yes", "1")


ADAPTER = Adapter("plain", recognises, read)
