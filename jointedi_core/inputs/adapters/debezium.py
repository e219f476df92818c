"""Debezium's change events."""

from collections.abc import Iterator, Sequence
from typing import Literal

from jointedi_core.inputs.adapters.base import Adapter, Record, Wrapped, at, has_text, microseconds, parsed

# A truncated table, and a message.
_NO_ROW = ("t", "m")


def recognises(record: Record) -> bool:
    # Inside a CloudEvent, the operation is an attribute of that.
    changes = "op" in record and not record.keys().isdisjoint(("after", "before", "source"))
    return (changes or record.keys() == {"before", "after"}) and not has_text(record)


def read(record: Record, outer: Sequence[Record]) -> Iterator[Wrapped]:
    operation = record.get("op") or next((each["iodebeziumop"] for each in outer if "iodebeziumop" in each), None)
    changed_at = microseconds(at(record, "source", "ts_ms") or record.get("ts_ms"), per_unit=1000)
    # The MongoDB connector sends a row as a string.
    if operation == "d":
        # With no row, the record's key names it.
        yield Wrapped(parsed(record.get("before")) or {}, "delete", changed_at=changed_at)
    elif operation not in _NO_ROW:
        # A snapshot may be taken again, of a row that has changed since.
        change: Literal["edit"] | None = "edit" if operation in ("u", "r") else None
        yield Wrapped(parsed(record.get("after")), change, changed_at=changed_at)


ADAPTER = Adapter("debezium", recognises, read)
