"""Kafka's records as ours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import UNREADABLE
from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.reader import PostReader, Reading
from jointedi_core.records import Record, read_record

# Where and when a replayed record first arrived. Without it, a replay would pass for news after its post's delete.
_ORIGIN_HEADER = "jointedi_origin"
_ORIGIN = re.compile(rb"([\w.-]{1,249})/(\d{1,9})/(\d{1,18})/(-?\d{1,15})")
_NEEDED_HEADERS = ("ce_", "content-type", "__value_schema_id", _ORIGIN_HEADER)


class Incoming(Protocol):
    """A record as aiokafka or kafka-python gives it."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


def value_size(record: Incoming) -> int:
    return len(record.value or b"")


def needed_headers(headers: Iterable[tuple[str, bytes | None]]) -> list[tuple[str, bytes]]:
    """CloudEvents' attributes, a schema's id, and a replay's origin."""
    return [(name, value) for name, value in headers if value and name.startswith(_NEEDED_HEADERS)]


def headers_for_replay(record: Incoming) -> list[tuple[str, bytes]]:
    origin = f"{record.topic}/{record.partition}/{record.offset}/{record.timestamp}".encode()
    # A record that fails again keeps its first origin.
    return list(({_ORIGIN_HEADER: origin} | dict(needed_headers(record.headers))).items())


def read_post(reader: PostReader, record: Incoming) -> Reading:
    """Of the posts topic. Raises Unavailable while its schema cannot be had."""
    source: dict[str, str | int] = {
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "timestamp": record.timestamp,
    }
    headers = dict(needed_headers(record.headers)) if record.headers else None
    if headers and (origin := _ORIGIN.fullmatch(headers.get(_ORIGIN_HEADER, b""))):
        source = dict(zip(source, [origin[1].decode(), *map(int, origin.groups()[1:])], strict=True))
    return reader.read_record(record.value, record.key, source, headers)


def our_records(messages: Iterable[Any]) -> Iterator[tuple[Any, Record]]:
    """Of the flags, samples or feedback topic: each message with what it holds. What cannot be read is logged."""
    for message in messages:
        try:
            if record := read_record(message.value or b""):
                yield message, record
        except UnreadableRecord as problem:
            UNREADABLE.inc()
            place = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
            log.error("A record was passed over", problem=str(problem), **place)
