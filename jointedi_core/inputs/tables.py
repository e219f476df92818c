"""CSV and TSV as spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from jointedi_core.errors import JointEDIError
from jointedi_core.limits import RECORD_BYTES

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")

csv.field_size_limit(RECORD_BYTES)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    # Why the cells cannot be trusted, if they cannot.
    problem: str = ""


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(lines: Iterable[str], key_columns: Collection[str], name: str, advice: str = "") -> Iterator[Row]:
    """The header is the line that names one of `key_columns`; titles above it and empty rows are passed over."""
    lines = iter(lines)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    if not any(map(str.strip, top)):
        return
    above, separator, columns = _find_header(top, key_columns, name, advice)
    reader = csv.reader(chain(top[above + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = above + reader.line_num + 2
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = above + reader.line_num + 1
            yield Row(line, {}, f"not valid CSV up to line {last} ({error}); check its quotes and size")
            continue
        if any(map(str.strip, cells[len(columns) :])):
            yield Row(line, {}, f"more cells than the header has; put quotes round a cell that holds {separator!r}")
        elif any(map(str.strip, cells)) and list(map(column_name, cells)) != columns:
            yield Row(line, {column: cell for column, cell in zip(columns, cells, strict=False) if column})


def _find_header(top: list[str], key_columns: Collection[str], name: str, advice: str) -> tuple[int, str, list[str]]:
    readings = [
        (above, separator, [column_name(cell) for cell in cells])
        for above, line in enumerate(top)
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
    ]

    def width(reading: tuple[int, str, list[str]]) -> int:
        return sum(map(bool, reading[2]))

    headers = [reading for reading in readings if not set(key_columns).isdisjoint(reading[2])]
    if not headers:
        first = next((reading for reading in readings if width(reading) > 1), None)
        found = f"; its first row has: {', '.join(first[2])[:200]}" if first else ""
        raise JointEDIError(
            f"{name} needs a header row with a column called {' or '.join(key_columns)}{found}{advice}."
        )
    # A title may be the one word "Text". The header then follows it, and is wider.
    first = max((reading for reading in headers if reading[0] == headers[0][0]), key=width)
    header = first if width(first) > 1 else max(headers, key=width)
    repeated = {column for column in header[2] if column and header[2].count(column) > 1}
    if repeated:
        raise JointEDIError(f"{name} has two columns called {min(repeated)}; rename one.")
    return header


def as_cell(value: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_START) else value
