"""The lexicon's file format: CSV, one entry a row."""

import csv
import difflib
import re
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from typing import Any, TextIO, get_args

from jointedi_core.categories import SEVERITIES, parse_category, slug
from jointedi_core.context import language_of
from jointedi_core.inputs.tables import as_cell, from_cell
from jointedi_core.lexicon.entry import Entry, Inflect
from jointedi_core.lexicon.inflections import GAP
from jointedi_core.limits import MEANING_CHARACTERS, TERM_CHARACTERS
from jointedi_core.text.folding import fold

FORMAT_VERSION = 3
FORMAT_LINE = re.compile(r"\W*jointedi lexicon format (\d+)", re.IGNORECASE)
ENTRY_COLUMNS = tuple(field.name for field in fields(Entry))
_KNOWN_COLUMNS = (*ENTRY_COLUMNS, "enabled")
_LIST_SEPARATOR = re.compile(r"[;；|\r\n]")
_LANGUAGES = {"en": "en", "english": "en", "zh": "zh", "chinese": "zh", "中文": "zh"}
_YES_NO = dict.fromkeys(("yes", "y", "true", "on", "1", "是"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0", "否"), False
)


def parse_cells(cells: dict[str, str]) -> dict[str, Any]:
    """The filled cells of a row, checked. Raises ValueError."""
    for column in cells.keys() - _KNOWN_COLUMNS:
        # Columns of a team's own are passed over, but "enable" for "enabled" must not be.
        if cells[column].strip() and (meant := _nearly(column)):
            raise ValueError(f"there is no column {column}; did you mean {meant}?")
    given: dict[str, Any] = {}
    for column in _KNOWN_COLUMNS:
        if cell := from_cell(cells.get(column, "").strip()):
            given[column] = _parse_cell(column, cell)
    if "term" not in given:
        raise ValueError("the term is empty")
    return given


def new_entry(given: dict[str, Any]) -> Entry:
    if missing := [column for column in ("category", "meaning") if column not in given]:
        raise ValueError(f"{given['term']!r} is a new entry, so it needs a {' and a '.join(missing)}")
    defaults = {"language": language_of(given["term"]), "severity": "coded", "area": slug(given["category"])}
    cells: dict[str, Any] = defaults | given
    return Entry(**cells)


def write_entries(entries: Iterable[Entry], file: TextIO) -> None:
    file.write(f"# JointEDI lexicon format {FORMAT_VERSION}\n")
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(ENTRY_COLUMNS)
    writer.writerows(map(entry_cells, entries))


def entry_cells(entry: Entry) -> list[object]:
    return [as_cell(_written(getattr(entry, column))) for column in ENTRY_COLUMNS]


def _written(value: str | bool | tuple[str, ...]) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    return "; ".join(value) if isinstance(value, tuple) else value


@lru_cache
def _nearly(column: str) -> str | None:
    return next(iter(difflib.get_close_matches(column, _KNOWN_COLUMNS, 1, cutoff=0.8)), None)


def _parse_cell(column: str, cell: str) -> object:
    match column:
        case "term":
            return _form(cell)
        case "forms" | "allow":
            return tuple(_form(part.strip()) for part in _LIST_SEPARATOR.split(cell) if part.strip())
        case "category":
            return parse_category(cell)
        case "language":
            return _choice(column, cell, _LANGUAGES)
        case "severity":
            return _choice(column, cell, {name: name for name in SEVERITIES})
        case "inflect":
            return _choice(column, cell, {name: name for name in get_args(Inflect)})
        case "enabled" | "always":
            return _choice(column, cell, _YES_NO)
        case "area":
            if not slug(cell) or len(cell) > 64:
                raise ValueError(f"the area {cell[:70]!r} can name a topic, so it needs 1 to 64 Latin letters")
            return cell.lower()
        case "meaning" if len(cell) > MEANING_CHARACTERS:
            raise ValueError(f"the meaning is longer than {MEANING_CHARACTERS} characters; a few words work best")
    return " ".join(cell.split())


def _choice(column: str, cell: str, choices: dict[str, Any]) -> object:
    if cell.casefold() not in choices:
        raise ValueError(f"{column} is {cell[:70]!r}; choose from: {', '.join(choices)}")
    return choices[cell.casefold()]


def _form(cell: str) -> str:
    if len(cell) > TERM_CHARACTERS:
        raise ValueError(f"a term or phrase is longer than {TERM_CHARACTERS} characters")
    words = fold(cell).split()
    if not words:
        raise ValueError(f"{cell!r} has no visible character")
    if words.count("*") > 1 or "*" in (words[0], words[-1]):
        raise ValueError(f"{cell!r} may have one gap, between two words, as in 'put{GAP}to sleep'")
    return " ".join(cell.split())
