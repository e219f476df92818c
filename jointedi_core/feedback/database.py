"""The SQLite file behind the feedback store. The review desk keeps a schema of its own in it."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import orjson
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from jointedi_core.errors import JointEDIError

FORMAT_VERSION = 3
_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 30
_AGAIN_SECONDS = 0.05
_PAGE = 1000


def key_of(*parts: object) -> bytes:
    return hashlib.blake2b(orjson.dumps(parts), digest_size=16).digest()


@contextmanager
def reading_only(path: Path) -> Iterator[sqlite3.Connection]:
    """It changes no file and makes none, so it needs no right to write in the folder."""
    path = path.resolve()
    # A plain read-only connection would make the -wal and -shm files, or write in the second.
    if Path(f"{path}-shm").exists():
        options = "mode=ro&readonly_shm=1"
    else:
        options = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        raise JointEDIError(f"Cannot read {path} ({error}); check --feedback-store and its rights.") from None


class Database:
    """Threads may share one, and processes of one machine its file.

    What a transaction wrote is on the disk once it ends. Every failure is a JointEDIError.
    """

    def __init__(
        self, path: Path, migrations: Path = _MIGRATIONS, latest: int = FORMAT_VERSION, *, as_copy: bool = False
    ) -> None:
        """`as_copy` leaves the file, if there is one, as it is. Nothing of the copy outlasts the process."""
        self.path = path
        self._lock = RLock()
        if not as_copy:
            path.parent.mkdir(parents=True, exist_ok=True)
            # It holds posts. SQLite gives its side files the same rights.
            path.touch(0o600)
        with self._using():
            # With no name, SQLite unlinks its file as it opens it.
            name = "" if as_copy else path
            self._connection = sqlite3.connect(name, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            if as_copy and path.exists():
                with reading_only(path) as original:
                    original.backup(self._connection)
            self._connection.executescript(
                """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
                PRAGMA foreign_keys = ON; PRAGMA cache_size = -32768"""
            )
        self.migrate(
            migrations,
            latest,
            lambda: self.value("PRAGMA user_version"),
            lambda version: self.query(f"PRAGMA user_version = {version}"),
        )

    def migrate(self, folder: Path, latest: int, read: Callable[[], int], write: Callable[[int], object]) -> None:
        """Brings one schema up to date. The folder's N.sql takes it from the format before N to N, all or nothing."""
        if (version := read()) > latest:
            raise JointEDIError(f"{self.path} is in store format {version}; upgrade JointEDI to read it.")
        for step in range(version + 1, latest + 1):
            with self.transaction():
                # Another process may have done it meanwhile.
                if read() < step:
                    self._run_script(folder / f"{step}.sql")
                    write(step)

    def _run_script(self, path: Path) -> None:
        """A statement at a time, since `executescript` would commit first."""
        statement = ""
        for line in path.read_text(encoding="utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                self.query(statement)
                statement = ""

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._using():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first cell of the first row, or None."""
        return next((row[0] for row in self.query(sql, *values)), None)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.query(sql, *values)]

    def rows_of(self, table: str, columns: str) -> Iterator[Any]:
        """A whole table, in order. It is read a page at a time, and so holds up no one."""
        sql, reached = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE}", 0
        while page := self.query(sql, reached):
            yield from (row[1:] for row in page)
            reached = page[-1][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One that begins within another is a part of it."""
        with self._using():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def drop_old_pages(self, patience_seconds: float = _BUSY_SECONDS) -> bool:
        """Until then, what was deleted is still in the files. False if a reader stood in the way for too long.

        No one can write while it waits.
        """
        # SQLite waits for readers and writers, but gives up at once if another program is doing the same.
        patiently = Retrying(
            retry=retry_if_not_result(bool),
            stop=stop_after_delay(patience_seconds),
            wait=wait_fixed(_AGAIN_SECONDS),
            retry_error_callback=lambda _: False,
        )
        with self._lock:
            self.query(f"PRAGMA busy_timeout = {int(1000 * patience_seconds)}")
            try:
                return patiently(lambda: not self.value("PRAGMA wal_checkpoint(TRUNCATE)"))
            finally:
                self.query(f"PRAGMA busy_timeout = {1000 * _BUSY_SECONDS}")

    def close(self) -> None:
        self._connection.close()

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.query("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise JointEDIError(
                    f"Cannot use {self.path} ({error}); check the path, its rights and the free space."
                ) from None
