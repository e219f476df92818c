"""Flags and retractions as our own tables hold them. They were checked on their way in, and are not checked again."""

import orjson

from jointedi_core.feedback.records import Erasure
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction


def stored_flag(record: str | bytes) -> Flag:
    return Flag(**orjson.loads(record))


def stored_retraction(record: str | bytes) -> Retraction:
    fields = orjson.loads(record)
    return Retraction(**fields | {name: tuple(fields.get(name, ())) for name in ("unchanged", "kept")})


def rows_naming(subject: Retraction | Erasure) -> tuple[str, str | None]:
    """An SQL condition and its value, for a table of flags with the columns post_id, platform_id and author_id."""
    if subject.post_id:
        return "post_id = ?1 OR platform_id = ?1", subject.post_id
    return "author_id = ?1", subject.author_id
