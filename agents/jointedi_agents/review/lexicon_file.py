"""Changing one term in a team's lexicon file, and leaving the rest of it as the team saved it."""

import codecs
import csv
import io
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from jointedi_agents.review.refusals import MeaningIsLive, Refused
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import DEFAULT_ENCODING
from jointedi_core.inputs.tables import as_cell, find_header, from_cell
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon, LexiconError, is_bare_switch_off
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.lexicon.rows import parse_cells
from jointedi_core.settings import LexiconSettings
from jointedi_core.text.folding import fold
from jointedi_core.whole_files import replacing

_LINES_TO_THE_HEADER = 20
# Of one term, by category.
Senses = dict[str, Entry]


class _Sheet:
    """A row that is not changed keeps its very characters, and so do titles, comments and the team's own columns."""

    def __init__(self, text: str, name: str) -> None:
        lines = io.StringIO(text, newline="").readlines()
        above, self._separator, self._columns = find_header(lines[:_LINES_TO_THE_HEADER], ["term"], name, "")
        self._ending = lines[above][len(lines[above].rstrip("\r\n")) :] or "\n"
        lines[-1] += "" if lines[-1].endswith(("\r", "\n")) else self._ending
        self._top, body = lines[: above + 1], lines[above + 1 :]
        self._rows: list[tuple[dict[str, str], list[str], str]] = []
        reader, done = csv.reader(body, delimiter=self._separator, skipinitialspace=True), 0
        for cells in reader:
            named = dict(zip(self._columns, cells, strict=False))
            self._rows.append((named, cells, "".join(body[done : reader.line_num])))
            done = reader.line_num

    def __str__(self) -> str:
        return "".join([*self._top, *(text for _, _, text in self._rows)])

    def set(self, cells: dict[str, str], if_new: dict[str, str] | None = None) -> None:
        """The row of that term and category takes these cells. Where there is none, it is added."""
        given = parse_cells(cells)
        for at, row in self._of(given["term"]):
            if row.get("category") == given.get("category"):
                self._rows[at] = self._written(self._rows[at][1], cells | {"term": str(row["term"])})
                return
        self.add(cells | (if_new or {}))

    def add(self, cells: dict[str, str]) -> None:
        self._rows.append(self._written([], cells))

    def lift_switch_off(self, term: str) -> bool:
        """Undoes the last row that switches off the whole term. False if there is none."""
        for at, row in reversed(self._of(term)):
            if is_bare_switch_off(row):
                del self._rows[at]
                return True
            if row.get("enabled") is False and "category" not in row:
                self._rows[at] = self._written(self._rows[at][1], {"enabled": "yes"})
                return True
        return False

    def _of(self, term: str) -> list[tuple[int, dict[str, object]]]:
        rows = ((at, named) for at, (named, _, _) in enumerate(self._rows))
        return [(at, parse_cells(row)) for at, row in rows if fold(from_cell(row.get("term", ""))) == fold(term)]

    def _written(self, earlier: list[str], changes: dict[str, str]) -> tuple[dict[str, str], list[str], str]:
        # A row is on unless it says otherwise, so that needs no new column.
        for column in [name for name in changes if name not in self._columns]:
            if changes[column] != "yes" or column != "enabled":
                self._columns.append(column)
                self._top[-1] = (
                    f"{self._top[-1].rstrip().rstrip(self._separator)}{self._separator}{column}{self._ending}"
                )
        padded = zip(self._columns, earlier + [""] * len(self._columns), strict=False)
        cells = [str(as_cell(changes[column])) if column in changes else cell for column, cell in padded]
        line = io.StringIO()
        csv.writer(line, delimiter=self._separator, lineterminator=self._ending).writerow(cells)
        return dict(zip(self._columns, cells, strict=True)), cells, line.getvalue()


class LexiconFile:
    """Each change is checked, and then replaces the file whole, so an agent never reads half of one.

    Every call blocks, and raises Refused.
    """

    def __init__(self, settings: LexiconSettings) -> None:
        self._settings = settings
        self._lock = Lock()
        self._loaded: tuple[bytes, Lexicon] | None = None

    @property
    def why_fixed(self) -> str | None:
        """Why it cannot be changed from the page, if it cannot."""
        if not self._settings.lexicon or self._settings.lexicon_version:
            return "to change the lexicon here, start `review` with the agents' --lexicon, and no --lexicon-version"
        return None

    def current(self) -> Lexicon:
        try:
            content = self._settings.lexicon.read_bytes() if self._settings.lexicon else b""
            if not self._loaded or self._loaded[0] != content:
                self._loaded = content, load_lexicon(self._settings)
        except (JointEDIError, OSError) as problem:
            raise Refused(f"the team's lexicon cannot be read: {problem}".rstrip(".")) from None
        return self._loaded[1]

    def as_if_accepted(self, cells: dict[str, str]) -> Lexicon:
        """A lexicon of that term's entries alone, as they would be once the row is accepted."""
        live, packaged = self.current(), Lexicon.packaged()
        try:
            given = parse_cells(cells)
            senses = _senses(live, given["term"])
            if dormant := _senses(packaged, given["term"]).get(given.get("category", "")):
                senses.setdefault(dormant.category, dormant)
            is_new = given.get("category") not in senses
            return Lexicon(senses.values()).only(cells | self._usual_area(given) if is_new else cells)
        except ValueError as mistake:
            raise Refused(str(mistake)) from None

    def accept(self, cells: dict[str, str], *, replace: bool = False) -> None:
        """That sense goes live, and the term's other senses stay as they are, on or off."""

        def edit(sheet: _Sheet, before: Senses, senses_with: Callable[[_Sheet], Senses]) -> Senses:
            given = parse_cells(cells)
            term, category = given["term"], given.get("category")
            if not category:
                raise Refused(f"{term!r} needs a category and a meaning")
            live = before.get(category)
            if live and live.meaning != given.get("meaning", live.meaning) and not replace:
                raise MeaningIsLive(f"“{live.term}” already means “{live.meaning}” in {category}")
            while not live and sheet.lift_switch_off(term):
                pass
            is_packaged = category in _senses(Lexicon.packaged(), term)
            sheet.set(cells | {"enabled": "yes"}, {} if is_packaged else self._usual_area(given))
            for other in sorted(senses_with(sheet).keys() - before.keys() - {category}):
                sheet.set({"term": term, "category": other, "enabled": "no"})
            accepted = senses_with(sheet).get(category)
            if not accepted or accepted.meaning != given.get("meaning", accepted.meaning):
                raise Refused(f"a row for every sense of “{term}” overrides that; edit the file itself")
            return before | {category: accepted}

        self._change(cells["term"], edit)

    def switch_off(self, term: str) -> None:
        def edit(sheet: _Sheet, *_: object) -> Senses:
            sheet.add({"term": term, "enabled": "no"})
            return {}

        self._change(term, edit)

    def switch_on(self, term: str) -> None:
        """Undoes `switch_off`, and no more: senses that the team left off stay off."""

        def edit(sheet: _Sheet, before: Senses, senses_with: Callable[[_Sheet], Senses]) -> Senses:
            if before:
                raise Refused(f"“{term}” is on already")
            if not (sheet.lift_switch_off(term) and (after := senses_with(sheet))):
                raise Refused(f"“{term}” was not switched off as a whole; accept the sense that you want")
            return after

        self._change(term, edit)

    def _usual_area(self, given: dict[str, Any]) -> dict[str, str]:
        """A new entry joins its category's usual area, so that the team's thresholds and priorities apply to it."""
        usual = self.current().usual_kind(given.get("category", ""))
        return {"area": usual[1]} if usual else {}

    def _change(self, term: str, edit: Callable[[_Sheet, Senses, Callable[[_Sheet], Senses]], Senses]) -> None:
        """`edit` is given the term's senses, and a way to try a sheet out. It returns the senses that must result."""
        if self.why_fixed or not self._settings.lexicon:
            raise Refused(self.why_fixed)
        path, encoding = self._settings.lexicon.resolve(), self._settings.lexicon_encoding

        @lru_cache(maxsize=1)
        def drafted(text: str) -> tuple[bytes, Lexicon]:
            lacks_mark = encoding == DEFAULT_ENCODING and not content.startswith(codecs.BOM_UTF8)
            encoded = text.encode("utf-8" if lacks_mark else encoding)
            with TemporaryDirectory() as folder:
                (draft := Path(folder, path.name)).write_bytes(encoded)
                return encoded, Lexicon.packaged().changed_by(draft, encoding)

        with self._lock:
            before = self.current()
            try:
                content = path.read_bytes()
                sheet = _Sheet(content.decode(encoding), path.name)
                wanted = edit(sheet, _senses(before, term), lambda tried: _senses(drafted(str(tried))[1], term))
                changed, after = drafted(str(sheet))
                of_other_terms = set(before.entries).difference(_senses(before, term).values())
                if set(after.entries) != of_other_terms.union(wanted.values()):
                    raise Refused(f"{path.name} cannot take that change from here; edit the file itself")
                with replacing(path) as file:
                    file.write(changed)
                self._loaded = changed, after
            except LexiconError as error:
                raise Refused(error.mistakes[0].partition(": ")[2]) from None
            except UnicodeError:
                raise Refused(f"{path.name} cannot hold that term; save the file as UTF-8") from None
            except (ValueError, csv.Error) as mistake:
                raise Refused(str(mistake)) from None
            except OSError as error:
                raise Refused(f"{path} cannot be written ({error.strerror}); check its folder's rights") from None


def _senses(lexicon: Lexicon, term: str) -> Senses:
    return dict(lexicon.senses.get(fold(term), {}))
