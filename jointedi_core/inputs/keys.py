"""A post's id, from the key of its Kafka record."""

import re
from contextlib import suppress
from typing import Any

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.adapters.base import as_identifier, first
from jointedi_core.inputs.decoding import decode_json

# A key of one column, as Kafka Connect's StringConverter writes it.
_STRUCT = re.compile(r"Struct\{\w+=([^,]+)\}")


def id_in_text(key: str, id_field: str | None) -> str:
    if struct := _STRUCT.fullmatch(key):
        return struct[1]
    if key.startswith(("{", '"')):
        with suppress(UnreadableRecord):
            return id_in_value(decode_json(key), id_field) or key
    return key


def id_in_value(key: Any, id_field: str | None) -> str | None:
    """Debezium's key is the row's primary key, and for MongoDB has the `_id` as a string of JSON."""
    if isinstance(key, dict) and key.keys() == {"schema", "payload"}:
        key = key["payload"]
    if isinstance(key, dict):
        key = next(iter(key.values())) if len(key) == 1 else first(key, id_field or "id", "post_id")
    if isinstance(key, str) and key.startswith(("{", '"')):
        key = decode_json(key)
    return as_identifier(key)
