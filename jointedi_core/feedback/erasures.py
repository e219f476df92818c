"""What was erased, so that it stays out when the topics are read again."""

import math

from jointedi_core.feedback.database import Database, key_of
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
            self.add_hashed(key_of("author", erasure.author_id), erasure.erased_at.timestamp())

    def add_post(self, post_id: str) -> None:
        self.add_hashed(key_of("post", post_id), math.inf)

    def add_hashed(self, subject: bytes, until: float) -> bool:
        """False if it is no news."""
        sql = "INSERT INTO erasures VALUES (?1, ?2) ON CONFLICT DO UPDATE SET until = ?2 WHERE until < ?2 RETURNING 1"
        return bool(self._database.query(sql, subject, until))

    def has_post(self, post_id: str) -> bool:
        return self._has(key_of("post", post_id), math.inf)

    def has_author(self, author_id: str | None, posted_at: float) -> bool:
        return self._has(key_of("author", author_id), posted_at)

    def cover(self, flag: Flag) -> bool:
        """An author's erasure covers what they had posted by then, and in a file, which has no times, all of it."""
        names = {flag.post_id, flag.platform_ids.get("id", flag.post_id)}
        posted_at = int(flag.source.get("timestamp", 0)) / 1000
        return any(map(self.has_post, names)) or bool(flag.author_id and self.has_author(flag.author_id, posted_at))

    def _has(self, subject: bytes, when: float) -> bool:
        return bool(self._database.query("SELECT 1 FROM erasures WHERE subject = ? AND until >= ?", subject, when))
