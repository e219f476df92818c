"""A record of any layout to its posts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import jmespath
import orjson

from jointedi_core.errors import UnreadableRecord, reason_for
from jointedi_core.inputs.decoding import decode_record
from jointedi_core.inputs.envelopes import TEXT_KEYS, Record, contents_of
from jointedi_core.inputs.layouts import as_identifier, is_private, plain_post, posts_in, texts_of
from jointedi_core.inputs.tables import column_name
from jointedi_core.inputs.values import FileRecord, values_in
from jointedi_core.limits import POST_METADATA_BYTES, RECORD_NESTING
from jointedi_core.post import Post
from jointedi_core.settings import MappingSettings

Source = Mapping[str, str | int]
_MOST_FIELDS_NAMED = 20


class Reading(NamedTuple):
    posts: tuple[Post, ...] = ()
    problem: str = ""
    # For a record with no text field, the fields that it does have.
    other_fields: tuple[str, ...] = ()


def no_text_message(fields: tuple[str, ...]) -> str:
    return f"no record has a text field, only {', '.join(fields)}; name the text with --text-field"


class PostReader:
    def __init__(self, mapping: MappingSettings | None = None) -> None:
        self._mapping = mapping or MappingSettings()

    def read_record(self, value: bytes | None, key: bytes | None, topic: str, partition: int, offset: int) -> Reading:
        """A record of Kafka's. One with no value is a tombstone."""
        try:
            decoded = decode_record(value) if value else None
        except Exception as failure:
            return Reading(problem=reason_for(failure))
        fallback_id = key.decode(errors="backslashreplace") if key else f"{topic}/{partition}/{offset}"
        return self.read(decoded, fallback_id, {"topic": topic, "partition": partition, "offset": offset})

    def read_file(self, file: TextIO, path: Path) -> Iterator[tuple[FileRecord, Reading]]:
        columns = [column_name(name) for name in self._mapping.text_field] or TEXT_KEYS
        for record in values_in(file, path, columns, "; name the text with --text-field"):
            source: Source = {"file": str(path), "line": record.number}
            reading = Reading(problem=record.problem)
            yield record, reading if record.problem else self.read(record.value, str(record.number), source)

    def read(self, value: Any, fallback_id: str, source: Source) -> Reading:
        other_fields: dict[str, None] = {}
        posts = []
        try:
            found = list(self._unwrap(value, (), other_fields))
            for index, (post, layers) in enumerate(found):
                if post.texts and (self._mapping.include_private or not any(map(is_private, layers))):
                    post_id = post.id or (fallback_id if len(found) == 1 else f"{fallback_id}/{index}")
                    placed = Post(post_id, post.texts, post.author_id, post.url, post.created_at, source)
                    posts.append(self._mapped(placed, layers))
        except Exception as failure:
            return Reading(problem=reason_for(failure))
        return Reading(tuple(posts), other_fields=() if found else tuple(other_fields)[:_MOST_FIELDS_NAMED])

    def _unwrap(
        self, value: Any, outer: tuple[Record, ...], other_fields: dict[str, None]
    ) -> Iterator[tuple[Post, tuple[Record, ...]]]:
        """Each post, with the record that it is and the envelopes round that, innermost first."""
        if isinstance(value, list):
            for item in _flattened(value):
                yield from self._unwrap(item, outer, other_fields)
            return
        if value is None:
            return
        if not isinstance(value, dict):
            raise UnreadableRecord('it is not a JSON object; send one like {"id": "1", "text": "…"}')
        if len(outer) > RECORD_NESTING:
            raise UnreadableRecord(f"it is wrapped deeper than the limit of {RECORD_NESTING} levels")
        layers = (value, *outer)
        if texts := self._named_texts(value):
            yield plain_post(value, texts), layers
        elif (contents := contents_of(value)) is not None:
            yield from self._unwrap(contents, layers, other_fields)
        elif (posts := None if self._mapping.text_field else _known_posts(value)) is not None:
            yield from ((post, layers) for post in posts)
        else:
            other_fields |= dict.fromkeys(name[:40] for name in _field_paths(value))

    def _named_texts(self, record: Record) -> dict[str, str]:
        named: list[tuple[str, Any]] = []
        for name in self._mapping.text_field:
            found = _look_up(name, record)
            named += [(f"{name}.{i}", text) for i, text in enumerate(found)] if type(found) is list else [(name, found)]
        return texts_of(named)

    def _mapped(self, post: Post, layers: tuple[Record, ...]) -> Post:
        def find(name: str | None) -> Any:
            values = (_look_up(name, layer) for layer in layers) if name else ()
            return next((value for value in values if value is not None), None)

        mapping = self._mapping
        if mapping.id_field or mapping.author_field or mapping.pass_field:
            post = replace(
                post,
                id=as_identifier(find(mapping.id_field)) or post.id,
                author_id=as_identifier(find(mapping.author_field)) or post.author_id,
                passthrough={name: find(name) for name in mapping.pass_field},
            )
        metadata = orjson.dumps([post.id, post.author_id, post.url, post.created_at, post.passthrough])
        if len(metadata) > POST_METADATA_BYTES:
            raise UnreadableRecord(
                f"its id, author, link, time and passed fields are past the limit of {POST_METADATA_BYTES:,} bytes"
            )
        return post


def _flattened(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from _flattened(value) if isinstance(value, list) else [value]


def _known_posts(record: Record) -> list[Post] | None:
    posts = posts_in(record)
    return posts if posts is not None else posts_in({column_name(key): value for key, value in record.items()})


def _field_paths(record: Record) -> Iterator[str]:
    for key, value in record.items():
        yield from (f"{key}.{inner}" for inner in value) if isinstance(value, dict) and value else [key]


def _look_up(name: str, record: Record) -> Any:
    """A column called "Post body" is no JMESPath, so a plain name goes first."""
    for key in (name, column_name(name)):
        if key in record:
            return record[key]
    try:
        return _compiled(name)(record)
    # A filter that compares a string with a number raises TypeError.
    except (jmespath.exceptions.JMESPathError, TypeError):
        return None


@lru_cache
def _compiled(expression: str) -> Callable[[Record], Any]:
    return jmespath.compile(expression).search
