"""Flags that wait for a delete which they may have overtaken.

A new post that arrives after a dated edit of the same id is either the original, come late, or a post made anew. Only a
delete between the two tells which, and that may reach the flags topic after the new post's flags.
"""

import time
from collections.abc import Callable
from typing import Any, cast

from jointedi_core.flag import Flag
from jointedi_core.records import read_record
from jointedi_core.retraction import Retraction, arrival
from jointedi_core.standing import Query, Retractions

HOLD_SECONDS = 3600


class HeldFlags:
    """The owner creates the table `held_flags`, and sees to it that an erasure reaches it, since it holds text."""

    def __init__(self, query: Query, retractions: Retractions) -> None:
        self._query = query
        self._retractions = retractions

    def hold_if_in_doubt(self, flag: Flag) -> None:
        if self._retractions.may_await_a_delete(flag):
            self._query(
                "INSERT OR IGNORE INTO held_flags VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(flag.post_id, flag.flag_id, str(arrival(flag)), flag.platform_ids.get("id"), flag.author_id),
                *(flag.to_json(), time.time()),
            )

    def release(self, retraction: Retraction) -> list[Flag]:
        """Those that it may decide. Take each again as if it had just arrived."""
        condition = "post_id = ?1 OR platform_id = ?1" if retraction.post_id else "author_id = ?1"
        return self._remove(condition, retraction.post_id or retraction.author_id)

    def forget_where(self, is_erased: Callable[[Flag], bool]) -> None:
        for flag in filter(is_erased, _flags(self._query("SELECT record FROM held_flags"))):
            self._remove("post_id = ?", flag.post_id)

    def forget_old(self) -> list[Flag]:
        return self._remove("held_at < ?", time.time() - HOLD_SECONDS)

    def has_post(self, post_id: str) -> bool:
        return bool(self._query("SELECT 1 FROM held_flags WHERE post_id = ? LIMIT 1", post_id))

    def _remove(self, condition: str, *values: object) -> list[Flag]:
        return _flags(self._query(f"DELETE FROM held_flags WHERE {condition} RETURNING record", *values))


def _flags(rows: list[Any]) -> list[Flag]:
    return [cast(Flag, read_record(record)) for (record,) in rows]
