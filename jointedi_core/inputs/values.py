"""The records of a file: JSON Lines, JSON, CSV, TSV, Parquet, or a post a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from jointedi_core.errors import JointEDIError, UnreadableRecord
from jointedi_core.inputs.decoding import TOO_LARGE, decode_json, decode_json_values, decode_record
from jointedi_core.inputs.files import DEFAULT_ENCODING, WRONG_ENCODING, is_undecoded, kind_of, open_bytes, open_text
from jointedi_core.inputs.tables import read_table
from jointedi_core.limits import JSON_DOCUMENT_BYTES, RECORD_BYTES
from jointedi_core.parquet import read_rows

# The three bytes of half a surrogate pair, which a client that cut an emoji in two may have written.
_HALF_AN_EMOJI = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")
_JSON_KINDS = ("json", "jsonl", "ndjson")
TABLE_KINDS = ("csv", "tsv", "tab")
_SCRIPT = re.compile(r"window\.YTD\.[\w.]+ = ")
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{"\]]|$))')
# An array; or an object whose first line ends where no whole record can.
_OPENS_DOCUMENT = re.compile(r"\s*(?:\[|\{(?:.*[\[{,])?\s*$)")


class FileRecord(NamedTuple):
    # Its line, or its place in a JSON array.
    number: int
    value: Any = None
    # Why it could not be read, if it could not.
    problem: str = ""
    unit: str = "line"

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"


def read_values(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[FileRecord]:
    if is_parquet(path):
        with open_bytes(path) as raw:
            yield from parquet_values(raw, path)
        return
    with open_text(path, encoding) as file:
        yield from values_in(file, path, ["text"])


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def parquet_values(file: BinaryIO, path: Path) -> Iterator[FileRecord]:
    for number, row in enumerate(read_rows(file, path), 1):
        try:
            yield FileRecord(number, decode_record(row), unit="row")
        except UnreadableRecord as problem:
            yield FileRecord(number, problem=str(problem), unit="row")


def values_in(file: TextIO, path: Path, text_columns: Sequence[str], advice: str = "") -> Iterator[FileRecord]:
    """The extension tells a table. Otherwise the first line tells JSON from plain text."""
    if kind_of(path) in TABLE_KINDS:
        rows = read_table(_table_lines(file, path), text_columns, str(path), advice)
        yield from (FileRecord(*row) for row in rows)
        return
    yield from _untabled(file, path, *_first_line(file, path))


def fields_in(file: TextIO, path: Path, key_columns: Sequence[str]) -> Iterator[tuple[FileRecord, bool]]:
    """Of a file that is JSON or a table, whatever its name: each record, and whether it is a table's row."""
    number, first = _first_line(file, path)
    if kind_of(path) not in TABLE_KINDS and _is_json(path, first):
        yield from ((record, False) for record in _untabled(file, path, number, first))
        return
    lines = chain(["\n"] * (number - 1), _table_lines(file, path, first))
    yield from ((FileRecord(*row), True) for row in read_table(lines, key_columns, str(path), exact=True))


def _first_line(file: TextIO, path: Path) -> tuple[int, str]:
    """That is not blank, with its number."""
    number, first = 1, file.readline(RECORD_BYTES + 1)
    while first and not first.strip():
        number, first = number + 1, file.readline(RECORD_BYTES + 1)
    if "\0" in first and is_undecoded(first):
        raise JointEDIError(f"{path}: {WRONG_ENCODING}.")
    return number, first


def _is_json(path: Path, first: str) -> bool:
    return kind_of(path) in _JSON_KINDS or bool(_OPENS_JSON.match(first))


def _untabled(file: TextIO, path: Path, number: int, first: str) -> Iterator[FileRecord]:
    kind, is_json = kind_of(path), _is_json(path, first)
    if _SCRIPT.match(first):
        raise JointEDIError(f"{path} is a script from an X archive; delete all before its first [ and name it .json.")
    # In JSON Lines, a first line that is cut short is only a bad line.
    opens_document = first.strip() in ("[", "{") if kind in ("jsonl", "ndjson") else _OPENS_DOCUMENT.match(first)
    if is_json and opens_document:
        yield from _document("\n" * (number - 1) + first + file.read(JSON_DOCUMENT_BYTES), path)
    else:
        yield from _records(_lines(file, first), number, is_json)


def _lines(file: TextIO, first: str = "") -> Iterator[str | None]:
    """None stands for a line past the limit, which is never held whole."""
    pieces = chain(filter(None, [first]), iter(lambda: file.readline(RECORD_BYTES + 1), ""))
    for line in pieces:
        if len(line) <= RECORD_BYTES:
            yield _HALF_AN_EMOJI.sub("\ufffd", line)
            continue
        yield None
        while line and not line.endswith(("\n", "\r")):
            line = next(pieces, "")


def _table_lines(file: TextIO, path: Path, first: str = "") -> Iterator[str]:
    for number, line in enumerate(_lines(file, first), 1):
        if line is None:
            raise JointEDIError(f"{path}, line {number}: {TOO_LARGE}; remove or split that row.")
        yield line


def _records(lines: Iterable[str | None], first_number: int, is_json: bool) -> Iterator[FileRecord]:
    for number, line in enumerate(lines, first_number):
        if line is None:
            yield FileRecord(number, problem=TOO_LARGE)
        elif is_undecoded(line):
            yield FileRecord(number, problem=WRONG_ENCODING)
        elif line.strip():
            try:
                yield FileRecord(number, decode_json(line) if is_json else {"text": line.rstrip("\r\n")})
            except UnreadableRecord as problem:
                yield FileRecord(number, problem=str(problem))


def _document(text: str, path: Path) -> Iterator[FileRecord]:
    if len(text) > JSON_DOCUMENT_BYTES:
        limit = JSON_DOCUMENT_BYTES // 2**20
        raise JointEDIError(f"{path} is past the limit of {limit} MiB for JSON that spans lines; use JSON Lines.")
    if is_undecoded(text := _HALF_AN_EMOJI.sub("\ufffd", text)):
        raise JointEDIError(f"{path}: {WRONG_ENCODING}.")
    try:
        values = decode_json_values(text, outer_levels=1)
    except UnreadableRecord as problem:
        raise JointEDIError(f"{path}: {problem}; mend it, or name it .jsonl if it has a record a line.") from None
    items = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
    for number, item in enumerate(items, 1):
        yield FileRecord(number, item, unit="item")
