"""Flags that wait for a delete which they may have overtaken.

A new post that arrives after a dated edit of the same id is either the original, come late, or a post made anew. Only a
delete between the two tells which, and that may reach the flags topic after the new post's flags.
"""

import time
from collections.abc import Callable

from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction, arrival
from jointedi_core.retraction_log import Query
from jointedi_core.stored import rows_naming, stored_flag

HOLD_SECONDS = 3600


class HeldFlags:
    """The owner creates the table `held_flags`, and sees to it that an erasure reaches it, since it holds text."""

    def __init__(self, query: Query) -> None:
        self._query = query

    def add(self, flag: Flag) -> None:
        self._query(
            "INSERT OR IGNORE INTO held_flags VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(flag.post_id, flag.flag_id, str(arrival(flag)), flag.platform_ids.get("id"), flag.author_id),
            *(flag.to_json(), time.time()),
        )

    def release(self, retraction: Retraction) -> list[Flag]:
        """Removes and returns those of the post or author that it names."""
        return self._remove(*rows_naming(retraction))

    def forget_where(self, is_erased: Callable[[Flag], bool]) -> None:
        for (record,) in self._query("SELECT record FROM held_flags"):
            if is_erased(flag := stored_flag(record)):
                self._remove("post_id = ?", flag.post_id)

    def forget_old(self) -> list[Flag]:
        return self._remove("held_at < ?", time.time() - HOLD_SECONDS)

    def has_post(self, post_id: str) -> bool:
        return bool(self._query("SELECT 1 FROM held_flags WHERE post_id = ? LIMIT 1", post_id))

    def _remove(self, condition: str, *values: object) -> list[Flag]:
        removed = self._query(f"DELETE FROM held_flags WHERE {condition} RETURNING record", *values)
        return [stored_flag(record) for (record,) in removed]
