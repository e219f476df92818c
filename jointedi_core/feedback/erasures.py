"""What was erased, so that it stays out when the topics are read again."""

import math
from pathlib import Path

from jointedi_core.feedback.database import Database, key_of, reading_only
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure
from jointedi_core.flag import Flag


class Erasures:
    """The database's table `erasures`, which holds hashes of ids."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, erasure: Erasure) -> None:
        if erasure.post_id:
            self.add_post(erasure.post_id)
        else:
            self._add(key_of("author", erasure.author_id), erasure.erased_at.timestamp())

    def add_post(self, post_id: str) -> None:
        self._add(key_of("post", post_id), math.inf)

    def copy_from(self, store_path: Path) -> bool:
        """Those of a feedback store, which it leaves as it is. Returns whether any was new."""
        with reading_only(store_path) as store:
            return sum(self._add(*each) for each in store.execute("SELECT subject, until FROM erasures")) > 0

    def has_post(self, post_id: str) -> bool:
        return self._has(key_of("post", post_id), math.inf)

    def has_author(self, author_id: str | None, posted_at: float) -> bool:
        return self._has(key_of("author", author_id), posted_at)

    def cover(self, record: Flag | PostDecision) -> bool:
        """An author's erasure covers what they had posted by then, and in a file, which has no times, all of it."""
        names = {record.post_id, record.platform_ids.get("id", record.post_id)}
        if any(map(self.has_post, names)):
            return True
        return bool(record.author_id) and self.has_author(record.author_id, _posted_by(record))

    def _add(self, subject: bytes, until: float) -> bool:
        sql = "INSERT INTO erasures VALUES (?1, ?2) ON CONFLICT DO UPDATE SET until = ?2 WHERE until < ?2 RETURNING 1"
        return bool(self._database.query(sql, subject, until))

    def _has(self, subject: bytes, when: float) -> bool:
        return bool(self._database.query("SELECT 1 FROM erasures WHERE subject = ? AND until >= ?", subject, when))


def _posted_by(record: Flag | PostDecision) -> float:
    """The earliest time at which the record shows that its post existed."""
    if isinstance(record, Flag):
        return int(record.source.get("timestamp", 0)) / 1000
    return (record.flagged_at or record.decided_at).timestamp()
