"""A record of any layout to its events."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import orjson

from jointedi_core.errors import JointEDIError, TooManyPosts, Unavailable, UnreadableRecord, reason_for
from jointedi_core.inputs.adapters import ADAPTERS, BY_NAME, ENVELOPES, cloudevents, plain, wrappers
from jointedi_core.inputs.adapters.base import TEXT_KEYS, Adapter, Record, Wrapped, detail, first, has_text
from jointedi_core.inputs.decoding import CONFLUENT_FRAMING, decode_record, decode_text
from jointedi_core.inputs.fields import MOST_FIELDS_NAMED, NamedFields, field_paths
from jointedi_core.inputs.files import kind_of
from jointedi_core.inputs.keys import id_in_text, id_in_value
from jointedi_core.inputs.spreadsheet_ids import is_rounded, without_point
from jointedi_core.inputs.tables import column_name
from jointedi_core.inputs.values import TABLE_KINDS, FileRecord, values_in
from jointedi_core.limits import POST_METADATA_BYTES, RECORD_NESTING
from jointedi_core.post import (
    CLOCKS_AHEAD_SECONDS,
    END_OF_TIME,
    OTHER_KEY,
    TOMBSTONE,
    Delete,
    Edit,
    Event,
    Post,
    Source,
    as_edit,
)
from jointedi_core.settings import MappingSettings

Headers = Mapping[str, bytes]
# A record's value (or a tombstone's key), headers and place to a JSON value. Raises UnreadableRecord, or Unavailable.
Decoder = Callable[[bytes, Headers, Source], Any]
# Named by `layout`, these read a record with a text even if it has none of their telltale keys.
_READS_BARE_POSTS = ("plain", "mastodon", "reddit", "x")
_TELLTALES = frozenset(key for adapter in ADAPTERS for key in adapter.telltales)


class Reading(NamedTuple):
    """What one record held: events, or nothing if it is no post, or the `problem` that made it unreadable."""

    events: tuple[Event, ...] = ()
    problem: str = ""
    # Of the objects in it that have no text field, the fields that they do have.
    other_fields: tuple[str, ...] = ()

    @property
    def posts(self) -> list[Post]:
        """New and edited: what there is to judge."""
        return [event for event in self.events if isinstance(event, Post)]

    @property
    def characters(self) -> int:
        return sum([event.characters for event in self.events if isinstance(event, Post)])


class _Place(NamedTuple):
    """What the envelopes round a record say of it."""

    # Innermost first.
    outer: tuple[Record, ...] = ()
    # Those whose id, author and time stand in for the record's, since they wrap it alone.
    own: tuple[Record, ...] = ()
    private: bool = False
    change: str | None = None
    changed_at: int = 0
    layout: str = ""
    in_posts_field: bool = False


def place_name(source: Source) -> str:
    """Such as `posts/3/1041`."""
    return "/".join([str(value) for name, value in source.items() if name != "timestamp"])


def no_text_message(fields: tuple[str, ...], opening: str = "no record has a") -> str:
    advice = "name the text with the setting `text_field`, and any list of posts with `posts_field`"
    return f"{opening} text field, only {', '.join(fields)}; {advice}"


class PostReader:
    """Turns records and files into readings. A bad record becomes a reading with a problem, and is never raised."""

    def __init__(self, mapping: MappingSettings | None = None, decode: Decoder | None = None) -> None:
        self._mapping = mapping or MappingSettings()
        self._decode: Decoder = decode or (lambda value, *_: decode_record(value))
        named = self._mapping.layout
        self._adapters = (*ENVELOPES, BY_NAME[named], wrappers.ADAPTER) if named else ADAPTERS
        self.named = NamedFields(self._mapping)
        self._names_nothing = not self._mapping.model_dump(exclude_defaults=True, exclude={"include_private"})
        self.rounded_ids = 0

    def read_record(
        self, value: bytes | None, key: bytes | None, source: Source, headers: Headers | None = None
    ) -> Reading:
        """A record of Kafka's. One with no value is a tombstone. Raises Unavailable if a schema cannot be had now."""
        event = cloudevents.attributes_in(headers) if headers else {}
        try:
            if not value:
                return Reading((self._tombstone(key, source),) if value is None and key else ())
            is_text = event and cloudevents.is_text(event)
            decoded = decode_text(value) if is_text else self._decode(value, headers or {}, source)
        except Unavailable:
            raise
        except Exception as failure:
            return Reading(problem=reason_for(failure))
        fallback_id = self._id_in(key) if key else place_name(source)
        reading = self.read(event | {"data": decoded} if event else decoded, fallback_id, source)
        # A key with a schema is decoded only for a tombstone.
        if key and key[:1] not in CONFLUENT_FRAMING and any(each.id != fallback_id for each in reading.events):
            return reading._replace(events=tuple(_under_key(each, fallback_id) for each in reading.events))
        return reading

    def read_file(self, file: TextIO, path: Path) -> Iterator[tuple[FileRecord, Reading]]:
        columns = list(map(column_name, self.named.texts)) or TEXT_KEYS
        return self.read_values(values_in(file, path, columns, "; name the text with the setting `text_field`"), path)

    def read_values(self, records: Iterable[FileRecord], path: Path) -> Iterator[tuple[FileRecord, Reading]]:
        is_table = kind_of(path) in TABLE_KINDS
        for record in records:
            if record.problem:
                yield record, Reading(problem=record.problem)
                continue
            if is_table:
                record = record._replace(value=self._with_ids_mended(record.value, record.number))
            reading = self.read(record.value, str(record.number), {"file": str(path), "line": record.number})
            # A table's row shows all the fields that there are.
            if is_table and (slip := self.named.slip()):
                raise JointEDIError(f"In {path}, {slip}.")
            yield record, reading

    def read(self, value: Any, fallback_id: str, source: Source, most: int | None = None) -> Reading:
        """`fallback_id` is for a post with no id of its own. Raises only TooManyPosts, past `most` of them."""
        try:
            if self._names_nothing and _is_bare_post(value):
                return Reading((_within_limit(plain.post_of(value, {"text": value["text"]}, fallback_id, source)),))
            return self._read_any(value, fallback_id, source, most)
        except TooManyPosts:
            raise
        except Exception as failure:
            return Reading(problem=reason_for(failure))

    def _id_in(self, key: bytes) -> str:
        return id_in_text(key.decode(errors="backslashreplace"), self._mapping.id_field)

    def _tombstone(self, key: bytes, source: Source) -> Delete:
        source, post_id = {**source, TOMBSTONE: 1}, None
        if key[:1] in CONFLUENT_FRAMING:
            with suppress(UnreadableRecord):
                post_id = id_in_value(self._decode(key, {}, source), self._mapping.id_field)
        return Delete(post_id or self._id_in(key), source)

    def _read_any(self, value: Any, fallback_id: str, source: Source, most: int | None) -> Reading:
        other_fields: dict[str, None] = {}
        events: list[Event] = []
        found = list(islice(self._unwrap(value, _Place(), other_fields), None if most is None else most + 1))
        if most is not None and len(found) > most:
            raise TooManyPosts
        for index, (event, record, place) in enumerate(found):
            changed_at = _believed(place.changed_at or event.changed_at, source)
            if isinstance(event, Delete) and event.cause == "account_deleted":
                events.append(replace(event, source=source, changed_at=changed_at))
                continue
            is_delete = isinstance(event, Delete) or place.change == "delete"
            # A post that was flagged in public may have been made private before it was deleted.
            is_hidden = place.private and not (self._mapping.include_private or is_delete)
            if is_hidden and not _may_have_been_public(event, record, place):
                continue
            own_id = self.named.id_in((record, *place.outer)) or event.id or _inherited(place, first, "id")
            post_id = own_id or (fallback_id if len(found) == 1 else f"{fallback_id}/{index}")
            event = replace(event, id=post_id, source=source, changed_at=changed_at)
            if self._mapping.author_field and isinstance(event, Edit | Delete):
                # `by` is the platform's name for the author, and would match no flag's `author_id`.
                event = replace(event, by=None)
            if isinstance(event, Delete):
                events.append(event)
            elif is_delete or is_hidden:
                # The post's own time is that of its last edit, and not of this.
                when, by = changed_at if place.changed_at else 0, event.by if isinstance(event, Edit) else None
                events.append(Delete(post_id, source, when, by, "made_private" if is_hidden else None))
            else:
                post = self._placed(event, record, place)
                # An edit that leaves no text still ends the flags of the old one.
                if post.texts or (isinstance(post, Edit) and not post.unchanged):
                    events.append(post)
        return Reading(_numbered(events), other_fields=tuple(other_fields)[:MOST_FIELDS_NAMED])

    def _unwrap(
        self, value: Any, place: _Place, other_fields: dict[str, None]
    ) -> Iterator[tuple[Event, Record, _Place]]:
        if isinstance(value, list):
            for item in value:
                yield from self._unwrap(item, place._replace(own=()), other_fields)
            return
        if value is None:
            return
        if not isinstance(value, dict):
            raise UnreadableRecord('it is not a JSON object; send one like {"id": "1", "text": "…"}')
        if len(place.outer) > RECORD_NESTING:
            raise UnreadableRecord(f"it is wrapped deeper than the limit of {RECORD_NESTING} levels")
        adapter, record = self._adapter_for(value, place.layout)
        if self._is_private(record, adapter):
            place = place._replace(private=True)
        inner = place._replace(outer=(value, *place.outer), own=(value, *place.own), layout="")
        if not place.in_posts_field and (posts := self.named.posts_in(value)) is not None:
            yield from self._unwrap(posts, inner._replace(in_posts_field=True), other_fields)
            return
        named = self.named.texts_in(value) if self.named.texts else None
        if named:
            # A name may reach into the post from outside its envelope.
            is_private = place.private or any(self._is_private(each, None) for each in self.named.holders_in(value))
            yield plain.event_of(value, named), value, place._replace(private=is_private)
        is_understood = bool(named)
        for item in adapter.read(record, place.outer) if adapter and not named else ():
            if isinstance(item, Wrapped):
                # A repost's id and author are not those of the post in it.
                own = () if item.layout and adapter is not wrappers.ADAPTER else inner.own
                change, changed_at = item.change or place.change, place.changed_at or item.changed_at
                inside = inner._replace(own=own, change=change, changed_at=changed_at, layout=item.layout)
                yield from self._unwrap(item.value, inside, other_fields)
            elif named is None or isinstance(item, Delete):
                yield item, value, place
            else:
                adapter = None
        if not (adapter or is_understood):
            if place.change == "delete":
                # A deleted row may be no more than its key.
                yield Delete(first(value, "id", "post_id") or ""), value, place
            else:
                other_fields |= dict.fromkeys(field_paths(value) if value else ["{}"])

    def _is_private(self, record: Record, adapter: Adapter | None) -> bool:
        """By the rules of the platform that the record looks like, too, whichever layout was named."""
        likeliest = _first_to_recognise(record) if self._mapping.layout or not adapter else adapter
        return plain.is_marked_private(record) or any(each and each.is_private(record) for each in {adapter, likeliest})

    def _adapter_for(self, record: Record, layout: str) -> tuple[Adapter | None, Record]:
        """With the record as it reads it: a hand-made one may have its keys in any letter case."""
        if layout:
            return BY_NAME[layout], record
        if adapter := _first_to_recognise(record, self._adapters):
            return adapter, record
        tidied = {column_name(key): value for key, value in record.items()}
        if self._mapping.layout in _READS_BARE_POSTS and has_text(tidied):
            return BY_NAME[self._mapping.layout], tidied
        return _first_to_recognise(tidied, self._adapters), tidied

    def _placed(self, post: Post, record: Record, place: _Place) -> Post:
        if place.own:
            author_id = post.author_id or _inherited(place, detail, "author_id")
            post = replace(post, author_id=author_id, created_at=post.created_at or _inherited(place, detail, "time"))
        post = _within_limit(self.named.applied_to(post, (record, *place.outer)))
        return as_edit(post) if place.change == "edit" else post

    def _with_ids_mended(self, row: dict[str, str], line: int) -> dict[str, str]:
        id_columns = [column_name(self._mapping.id_field)] if self._mapping.id_field else ["id", "post_id"]
        for column in {*id_columns, column_name(self._mapping.author_field or ""), "author_id", "user_id"} & row.keys():
            row[column] = without_point(row[column])
            if column in id_columns and is_rounded(row[column]):
                # Or posts would share an id, and a consumer drop the flags of all but one as repeats.
                row[column] = f"{row[column].strip()}/{line}"
                self.rounded_ids += 1
        return row


def _believed(changed_at: int, source: Source) -> int:
    """0 for a time after the record's own arrival, which would outrank every later edit."""
    arrived_at = int(source.get("timestamp", 0)) / 1000
    latest = (arrived_at if arrived_at > 0 else time.time()) + CLOCKS_AHEAD_SECONDS
    return changed_at if changed_at <= latest * 10**6 or changed_at == END_OF_TIME else 0


def _may_have_been_public(event: Event, record: Record, place: _Place) -> bool:
    """Whether a private post may have flags from before. A plain record may be an edit without saying so."""
    if isinstance(event, Edit) or place.change == "edit":
        return True
    is_own = not place.outer and _first_to_recognise(record) is plain.ADAPTER
    return is_own and bool(event.id) and record.get("visibility") != "direct"


def _under_key(event: Event, key: str) -> Event:
    if isinstance(event, Delete) or key in (event.id, event.platform_ids.get("id")):
        return event
    return replace(event, source={**event.source, OTHER_KEY: 1})


def _numbered(events: list[Event]) -> tuple[Event, ...]:
    """Where one record has several events of a post, their place in it is their order of arrival."""
    counts = Counter(event.id for event in events) if len(events) > 1 else Counter()
    return tuple(
        replace(event, source={**event.source, "item": place}) if counts[event.id] > 1 else event
        for place, event in enumerate(events)
    )


def _is_bare_post(value: Any) -> bool:
    """A `text` and no key that any adapter would act on. Most streams hold nothing else."""
    text = value.get("text") if type(value) is dict else None
    return type(text) is str and text != plain.UNCHANGED and _has_no_telltale(tuple(value))


@lru_cache(maxsize=8)
def _has_no_telltale(keys: tuple[str, ...]) -> bool:
    return _TELLTALES.isdisjoint(map(str.lower, keys))


def _within_limit(post: Post) -> Post:
    if len(orjson.dumps([post.id, post.author_id, post.url, post.created_at, post.passthrough])) > POST_METADATA_BYTES:
        raise UnreadableRecord(
            f"its id, author, link, time and passed fields are past the limit of {POST_METADATA_BYTES:,} bytes"
        )
    return post


def _first_to_recognise(record: Record, adapters: Sequence[Adapter] = ADAPTERS) -> Adapter | None:
    for adapter in adapters:
        if adapter.recognises(record):
            return adapter
    return None


def _inherited(place: _Place, read: Callable[[Record, str], str | None], key: str) -> str | None:
    return next(filter(None, (read(envelope, key) for envelope in place.own)), None)
