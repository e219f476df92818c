"""One record's bytes to a JSON value."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson

from jointedi_core.errors import UnreadableRecord
from jointedi_core.limits import RECORD_BYTES, RECORD_NESTING

# By its first byte, how long it is: with a schema's number, or with its GUID.
CONFLUENT_FRAMING = {b"\0": 5, b"\1": 17}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# orjson would round such an id to a float.
_PAST_64_BITS = re.compile(r":\s?[0-9]{20}")
# orjson refuses half a surrogate pair, NaN and raw control characters. Real producers write all three.
_LENIENT = json.JSONDecoder(strict=False, parse_int=lambda digits: digits if len(digits) > 19 else int(digits))
# A byte-order mark stands between files that were joined.
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_TOO_DEEP = f"it is nested deeper than the limit of {RECORD_NESTING} levels"
TOO_LARGE = f"it is larger than the limit of {RECORD_BYTES // 2**20} MiB a record"


def decode_record(value: bytes) -> Any:
    """A Kafka record's value, with or without Confluent's framing."""
    if len(value) > RECORD_BYTES:
        raise UnreadableRecord(TOO_LARGE)
    if value.startswith(b"Obj\x01"):
        raise UnreadableRecord("it is an Avro container file; send each record by itself")
    if framing := CONFLUENT_FRAMING.get(value[:1]):
        value = value[framing:]
        if not value.lstrip().startswith((b"{", b"[")):
            raise UnreadableRecord("it has Confluent framing round Avro or Protobuf; set `schema_registry`")
    return decode_json(decode_text(value))


def decode_text(value: bytes) -> str:
    try:
        return value.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        return _mended(value)


def _mended(value: bytes) -> str:
    try:
        # A client that cut an emoji in two may have encoded the half that it kept.
        return well_formed(value.decode("utf-8-sig", "surrogatepass"))
    except UnicodeDecodeError:
        raise UnreadableRecord(
            "it is not UTF-8; send JSON in UTF-8, or set `schema_registry` for Avro or Protobuf"
        ) from None


def decode_json(text: str, outer_levels: int = 0) -> Any:
    levels = RECORD_NESTING + outer_levels
    if not _PAST_64_BITS.search(text):
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:
            pass
        else:
            # It cannot nest deeper than it has brackets.
            return _checked(value, levels) if text.count("{") + text.count("[") > levels else value
    with _refusing_faults_in(text):
        return _checked(_LENIENT.decode(text), levels)


def decode_json_values(text: str, outer_levels: int = 0) -> list[Any]:
    """One value, or several one after another, as jq prints them."""
    with suppress(UnreadableRecord):
        return [decode_json(text, outer_levels)]
    values, end = [], 0
    while start := _NOT_SPACE.search(text, end):
        with _refusing_faults_in(text):
            value, end = _LENIENT.raw_decode(text, start.start())
        values.append(_checked(value, RECORD_NESTING + outer_levels))
    return values


@contextmanager
def _refusing_faults_in(text: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UnreadableRecord(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}" if "\n" in text.strip() else f"character {error.pos + 1}"
        raise UnreadableRecord(f"it is not JSON ({error.msg.removesuffix(' at')} at {place})") from None


def well_formed(text: str) -> str:
    """Half a surrogate pair becomes U+FFFD, which keeps every offset."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def _checked(value: Any, levels: int) -> Any:
    """With every string `well_formed`. Raises UnreadableRecord if it is nested more than `levels` deep."""
    if isinstance(value, str):
        return well_formed(value)
    if not isinstance(value, dict | list):
        return value
    if not levels:
        raise UnreadableRecord(_TOO_DEEP)
    if isinstance(value, list):
        # In place, so that a long array is not held twice.
        for index, item in enumerate(value):
            value[index] = _checked(item, levels - 1)
        return value
    return {_checked(key, 0): _checked(item, levels - 1) for key, item in value.items()}
