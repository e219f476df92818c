"""CSV and TSV as spreadsheets save them."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import BinaryIO, NamedTuple

from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import WRONG_ENCODING, is_undecoded
from jointedi_core.limits import RECORD_BYTES

_SEPARATORS = ",;\t|"
_OPEN_CELL = re.compile(r'"(?:[^"]|"")*+')
_QUOTED_CELL = re.compile(_OPEN_CELL.pattern + '" *')
_LINES_ABOVE_HEADER = 20
# With any apostrophes before it, so that the guard can be told from the text.
_NEEDS_GUARD = re.compile(r"[' ]*[=+\-@\t\r\n＝＋－＠]|'*\d{16,}$")

csv.field_size_limit(RECORD_BYTES)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    # Why the cells cannot be trusted, if they cannot.
    problem: str = ""


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(
    lines: Iterable[str], key_columns: Sequence[str], name: str, advice: str = "", *, exact: bool = False
) -> Iterator[Row]:
    """The header is the line that names one of `key_columns`; titles above it and empty rows are passed over.

    With `exact`, a cell keeps the spaces that it begins with, unless the header has one after each separator too.
    """
    lines = iter(lines)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    if not any(map(str.strip, top)):
        return
    above, separator, columns = find_header(top, key_columns, name, advice)
    body: Iterable[str] = chain(top[above + 1 :], lines)
    if separator == "\t" and len(columns) > 1:
        body = _with_stray_quotes_as_text(body, len(columns))
    is_spaced = top[above].count(f"{separator} ") >= len(columns) - 1
    reader = csv.reader(body, delimiter=separator, skipinitialspace=is_spaced or not exact, strict=True)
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
        if problem := _problem_with(cells, len(columns), separator):
            yield Row(line, {}, problem)
        elif any(map(str.strip, cells)) and list(map(column_name, cells))[: len(columns)] != columns:
            yield Row(line, {column: cell for column, cell in zip_longest(columns, cells, fillvalue="") if column})


def _with_stray_quotes_as_text(lines: Iterable[str], width: int) -> Iterator[str]:
    """Most programs write TSV with no quoting, so a post that opens with a quote need not be a quoted cell."""
    for line, following in pairwise(chain(lines, ["\t" * (width - 1)])):
        if '"' not in line or len(cells := line.rstrip("\r\n").split("\t")) != width:
            yield line
        elif any(map(_OPEN_CELL.fullmatch, cells[:-1])) and any(cell.endswith('"') for cell in cells[1:]):
            # A quoted cell with a tab in it.
            yield line
        elif _OPEN_CELL.fullmatch(cells[-1]) and (
            following.count("\t") < width - 1 or following.rstrip().endswith('"')
        ):
            # It goes on in the next line.
            yield line
        else:
            stray = (cell.startswith('"') and not _QUOTED_CELL.fullmatch(cell) for cell in cells)
            quoted = (
                '"' + cell.replace('"', '""') + '"' if odd else cell for cell, odd in zip(cells, stray, strict=True)
            )
            yield "\t".join(quoted) + "\n"


def _problem_with(cells: list[str], width: int, separator: str) -> str:
    if is_undecoded(separator.join(cells)):
        return WRONG_ENCODING
    if any(map(str.strip, cells[width:])):
        return f"it has more cells than the header; put quotes round a cell that holds {separator!r}"
    if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
        return "a cell opens with a quote and runs on over other rows; double its quotes and put it in quotes"
    return ""


class _Header(NamedTuple):
    lines_above: int
    separator: str
    columns: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.columns))


def find_header(top: list[str], key_columns: Sequence[str], name: str, advice: str) -> _Header:
    readings = [
        _Header(above, separator, list(map(column_name, cells)))
        for above, line in enumerate(top)
        for separator in _SEPARATORS
        for cells in csv.reader([line[:10_000].replace("\0", "\ufffd")], delimiter=separator, skipinitialspace=True)
    ]
    for key in key_columns:
        headers = [row for row in readings if key in row.columns and not _is_data(row, readings)]
        if headers:
            # A title may be the one word "Text". The header then follows it, and is wider.
            header = next((row for row in headers if row.width > 1), headers[0])
            if repeated := [column for column in header.columns if column and header.columns.count(column) > 1]:
                raise JointEDIError(f"{name} has two columns called {repeated[0]}; rename one.")
            while not header.columns[-1]:
                header.columns.pop()
            return header
    if is_undecoded(top[0]):
        raise JointEDIError(f"{name}: {WRONG_ENCODING}.")
    first = next((row for row in readings if row.width > 1), None)
    found = f"; its first row has: {', '.join(first.columns)[:200]}" if first else ""
    raise JointEDIError(f"{name} needs a header row with a column called {key_columns[0]}{found}{advice}.")


def _is_data(row: _Header, readings: list[_Header]) -> bool:
    """A cell may happen to say "text". Its row then has a number for an id, or a full row right above it."""
    above = (
        other for other in readings if (other.lines_above, other.separator) == (row.lines_above - 1, row.separator)
    )
    return row.columns[0].isdigit() or any(other.width == row.width > 2 for other in above)


def as_cell(value: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula, or rounding a 19-digit id."""
    return f"'{value}" if isinstance(value, str) and _NEEDS_GUARD.match(value) else value


def from_cell(cell: str) -> str:
    """Undoes `as_cell`."""
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


class SpreadsheetWriter:
    def __init__(self, file: BinaryIO, header: Sequence[str]) -> None:
        # Without a byte-order mark, Excel reads Chinese as a legacy code page.
        self._writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
        self._writer.writerow(header)

    def write(self, values: Iterable[object]) -> None:
        self._writer.writerow(map(as_cell, values))
