"""What a run must remember of flags and retractions. There may be millions, so it is kept on disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction
from jointedi_core.retraction_log import RetractionLog
from jointedi_core.standing import fate_of
from jointedi_core.stored import stored_flag

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE found (side TEXT, flag_id TEXT, record BLOB);
CREATE INDEX found_by_id ON found (flag_id);
CREATE TABLE published (flag_id TEXT, record BLOB);
CREATE INDEX published_by_id ON published (flag_id);
CREATE TABLE retraction_log (subject BLOB, author BLOB, record TEXT, seen_at REAL);
CREATE INDEX retraction_log_by_subject ON retraction_log (subject);
CREATE TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID;
"""


class Worksheet:
    """Add everything first, and then ask. A `side` names the pipeline that found a flag."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._retractions = RetractionLog(lambda sql, *values: connection.execute(sql, values).fetchall())

    def add_found(self, side: str, flag: Flag) -> None:
        self._run("INSERT INTO found VALUES (?, ?, ?)", (side, flag.flag_id, flag.to_json()))

    def add_published(self, flag: Flag) -> None:
        """Kept only if it was found too, so call this after `add_found`."""
        if self._run("SELECT 1 FROM found WHERE flag_id = ?", (flag.flag_id,)).fetchone():
            self._run("INSERT INTO published VALUES (?, ?)", (flag.flag_id, flag.to_json()))

    def add_retraction(self, retraction: Retraction) -> None:
        self._retractions.add(retraction)

    def found(self) -> Iterator[dict[str, Flag | None]]:
        """Each flag once, in the order of the posts, by side. None where an edit or a delete has withdrawn it."""
        rows = self._run(
            """SELECT flag_id, side, record FROM found
            JOIN (SELECT flag_id, min(rowid) AS first FROM found GROUP BY flag_id) USING (flag_id)
            ORDER BY first, found.rowid DESC"""
        )
        for _, repeats in groupby(rows, lambda row: row[0]):
            sides: dict[str, Flag | None] = {}
            for _, side, record in repeats:
                if not sides.get(side):
                    flag = stored_flag(record)
                    sides[side] = flag if self._stands(flag) else None
            yield sides

    def is_published(self, flag: Flag) -> bool:
        """Whether the flags topic has a copy that still stands. One with its id may have been withdrawn since."""
        rows = self._run("SELECT record FROM published WHERE flag_id = ? ORDER BY rowid DESC", (flag.flag_id,))
        return any(self._stands(stored_flag(record)) for (record,) in rows)

    def is_first(self, key: bytes) -> bool:
        """True only the first time that it is asked about this key."""
        return bool(self._run("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount)

    def _stands(self, flag: Flag) -> bool:
        return fate_of(flag, self._retractions.about(flag)).stands


@contextmanager
def temporary_worksheet() -> Iterator[Worksheet]:
    # With no name, SQLite unlinks its file as it opens it, so not even a kill leaves posts behind.
    connection = sqlite3.connect("")
    try:
        connection.executescript(_TABLES)
        yield Worksheet(connection)
    except sqlite3.OperationalError as error:
        raise JointEDIError(f"Cannot keep a temporary file ({error}); set TMPDIR to a folder with room.") from None
    finally:
        connection.close()
