"""Parquet files, through the extra of that name."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, BinaryIO, Literal, Union, get_args, get_origin

import orjson
from pydantic import AwareDatetime

from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError

_ROWS_READ = 1_000
_ROWS_WRITTEN = 10_000


def read_rows(file: BinaryIO, path: Path) -> Iterator[bytes]:
    """Each as a JSON object. A time with no zone is UTC."""
    arrow = _arrow()
    try:
        for batch in arrow.parquet.ParquetFile(file).iter_batches(_ROWS_READ):
            # Python has no nanoseconds, which are what pandas writes.
            fields = [
                each.with_type(arrow.timestamp("us", each.type.tz)) if arrow.types.is_timestamp(each.type) else each
                for each in batch.schema
            ]
            for row in batch.cast(arrow.schema(fields), safe=False).to_pylist(maps_as_pydicts="lossy"):
                yield orjson.dumps(row, _as_text, orjson.OPT_NAIVE_UTC | orjson.OPT_NON_STR_KEYS)
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise JointEDIError(
            f"Cannot read {path} as Parquet ({type(error).__name__}); fetch it again, or check its name."
        ) from None


def write_rows(rows: Iterable[Mapping[str, Any]], columns: Mapping[str, Any], file: BinaryIO) -> None:
    """`columns` has the annotation of each. What is no number, text or time is written as JSON."""
    arrow = _arrow()
    time = arrow.timestamp("us", "UTC")
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    types |= {datetime: time, AwareDatetime: time}
    plain = {name: types.get(_bare(annotation)) for name, annotation in columns.items()}
    schema = arrow.schema({name: kind or arrow.string() for name, kind in plain.items()})
    with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in batches_by_size(rows, lambda _: 1, _ROWS_WRITTEN):
            cells = {
                name: [row[name] if kind else orjson.dumps(row[name], dict).decode() for row in batch]
                for name, kind in plain.items()
            }
            writer.write_table(arrow.table(cells, schema))


def _bare(annotation: Any) -> Any:
    """Without its constraints, its choices, and None."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return _bare(next(part for part in parts if part is not NoneType))
    return type(parts[0]) if origin is Literal else origin or annotation


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, datetime) else str(value)


def _arrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise JointEDIError('Parquet needs more; run `pip install ".[parquet]"` in a clone.') from None
    return pyarrow
