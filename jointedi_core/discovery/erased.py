"""The posts and authors in whose texts no new word may be sought."""

from pathlib import Path
from tempfile import TemporaryDirectory

from jointedi_core.feedback.database import Database
from jointedi_core.feedback.erasures import Erasures
from jointedi_core.feedback.records import Erasure

_CACHE_KIB = 2048


class Erased:
    """Hashes of ids in a temporary file, so that any number take the same memory. Threads may share one."""

    def __init__(self) -> None:
        with TemporaryDirectory() as folder:
            # The copy of a store that does not exist is empty, and ends with the process.
            database = Database(Path(folder, "erasures"), as_copy=True)
        database.query(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self._erasures = Erasures(database)

    def add(self, erasure: Erasure) -> None:
        self._erasures.add(erasure)

    def covers(self, post_id: str, author_id: str | None, posted_at: float) -> bool:
        return self._erasures.has_post(post_id) or self._erasures.has_author(author_id, posted_at)
