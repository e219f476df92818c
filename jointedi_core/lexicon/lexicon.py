"""The entries in force: the packaged ones, with a team's changes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import orjson

from jointedi_core.categories import Severity
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import DEFAULT_ENCODING, open_text
from jointedi_core.inputs.tables import Row, read_table
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.matcher import Matcher
from jointedi_core.lexicon.rows import FORMAT_LINE, FORMAT_VERSION, new_entry, parse_cells
from jointedi_core.limits import LEXICON_ENTRIES
from jointedi_core.prepared import prepared
from jointedi_core.text.folding import fold

PACKAGED_FOLDER = Path(__file__).with_name("entries")
_WORTH_PREPARING = 1_000


class LexiconError(JointEDIError):
    def __init__(self, path: Path, mistakes: list[str]) -> None:
        more = f" ({len(mistakes) - 1} more: run `jointedi lexicon check`)" if len(mistakes) > 1 else ""
        super().__init__(f"{path}, {mistakes[0]}{more}.".replace("?.", "?"))
        self.mistakes = mistakes


class Lexicon:
    """It never changes: `changed_by` makes another. Begin with `Lexicon.packaged()`."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(sorted(entries, key=lambda entry: (entry.language, entry.category, entry.term)))

    @cached_property
    def version(self) -> str:
        """Depends on the entries alone, not on how their file was saved."""
        # `always` counts only where it is set, so a lexicon stored without that column keeps the name in its flags.
        spelt = orjson.dumps(self.entries).replace(b',"always":false}', b"}")
        return hashlib.sha256(spelt).hexdigest()[:12]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.entries, self.version if len(self.entries) >= _WORTH_PREPARING else "")

    @staticmethod
    @cache
    def packaged() -> "Lexicon":
        files = sorted(PACKAGED_FOLDER.glob("*.csv"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
        rows = prepared(f"entries-{digest}", lambda: [e for path in files for e in Lexicon().changed_by(path).entries])
        return Lexicon(Entry(**row | {"forms": tuple(row["forms"]), "allow": tuple(row["allow"])}) for row in rows)

    def changed_by(self, path: Path, encoding: str = DEFAULT_ENCODING) -> Self:
        """Raises LexiconError with every mistake in the file."""
        senses = {term: dict(by_category) for term, by_category in self.senses.items()}
        first_lines: dict[tuple[str, str | None], int] = {}
        mistakes = []
        for row in _rows(path, encoding):
            try:
                if row.problem:
                    raise ValueError(row.problem.replace("`encoding`", "`lexicon_encoding`"))
                given = parse_cells(row.cells)
                term = fold(given["term"])
                key = term, given.get("category")
                # A row that only switches a term off may follow any other, so that taking it out undoes just that.
                first = row.line if is_bare_switch_off(given) else first_lines.setdefault(key, row.line)
                if first != row.line:
                    raise ValueError(f"{given['term']!r} is on line {first} too; keep one of the two")
                _apply(given, senses.setdefault(term, {}))
            except ValueError as mistake:
                mistakes.append(f"line {row.line}: {mistake}")
        if mistakes:
            raise LexiconError(path, mistakes)
        return type(self)(entry for by_category in senses.values() for entry in by_category.values())

    def only(self, cells: dict[str, str]) -> Self:
        """One term's entries, as they would be with this row in a team's file. Raises ValueError."""
        given = parse_cells(cells)
        senses = dict(self.senses.get(fold(given["term"]), {}))
        _apply(given, senses)
        return type(self)(senses.values())

    def usual_kind(self, category: str) -> tuple[Severity, str] | None:
        """The commonest severity and area of the category's entries, if it has any."""
        kinds = Counter((entry.severity, entry.area) for entry in self.entries if entry.category == category)
        return max(kinds, key=kinds.__getitem__, default=None)

    @cached_property
    def senses(self) -> Mapping[str, Mapping[str, Entry]]:
        """By folded term, then by category."""
        senses: dict[str, dict[str, Entry]] = {}
        for entry in self.entries:
            senses.setdefault(fold(entry.term), {})[entry.category] = entry
        return senses


def is_bare_switch_off(given: dict[str, Any]) -> bool:
    return given == {"term": given["term"], "enabled": False}


def terms_written(path: Path, encoding: str) -> list[str]:
    """Those of a team's file, in its order."""
    return [row.cells.get("term", "") for row in _rows(path, encoding)]


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    with open_text(path, encoding) as file:
        first = file.readline()
        if not first:
            raise JointEDIError(f"{path} is empty; it needs at least a header row with a column called term.")
        if (stated := FORMAT_LINE.match(first)) and int(stated[1]) > FORMAT_VERSION:
            raise JointEDIError(f"{path} is in lexicon format {stated[1]}; upgrade JointEDI to read it.")
        for count, row in enumerate(read_table(chain([first], file), ["term"], str(path))):
            if count >= LEXICON_ENTRIES:
                raise JointEDIError(f"{path} is past the limit of {LEXICON_ENTRIES:,} entries; shorten it.")
            yield row


def _apply(given: dict[str, Any], senses: dict[str, Entry]) -> None:
    """A row without a category speaks of every sense of its term."""
    named = [category for category in senses if given.get("category", category) == category]
    if not given.pop("enabled", True):
        # A whole entry that is switched off is a draft. Anything less is a mistyped term.
        if not named and "meaning" not in given:
            raise ValueError(f"there is no entry {given['term']!r} to switch off; see `jointedi lexicon list`")
        for category in named:
            del senses[category]
    elif named:
        # The term keeps its spelling, which is part of every flag's id.
        del given["term"]
        for category in named:
            # Allowing one more phrase must not bring back the false flags that the others stop.
            allow = tuple(dict.fromkeys(senses[category].allow + given.get("allow", ())))
            senses[category] = replace(replace(senses[category], **given), allow=allow)
    else:
        entry = new_entry(given)
        senses[entry.category] = entry
