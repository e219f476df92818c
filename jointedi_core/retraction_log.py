"""The retractions that may yet decide a flag's fate, in a table of their owner's SQLite file."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from jointedi_core.feedback.database import key_of
from jointedi_core.flag import Flag
from jointedi_core.post import UNDATED, Post
from jointedi_core.retraction import Retraction, arrival, arrived_before, is_before, is_delete
from jointedi_core.stored import stored_retraction

# Runs SQL with its values, and gives the rows.
Query = Callable[..., list[Any]]
# An edit replaces the one before it in the log. Deletes and edits that came out of order do not, so they need a limit.
_MOST_A_POST = 32


class RetractionLog:
    """It keeps hashes of ids, and no ids.

    The owner creates `retraction_log (subject BLOB, author BLOB, record TEXT, seen_at REAL)`, indexed by `subject`.
    """

    def __init__(self, query: Query) -> None:
        self._query = query

    def add(self, retraction: Retraction, seen_at: float = 0) -> bool:
        """False if the log has it already, or has one that makes it needless."""
        post_id, author_id = retraction.post_id, retraction.author_id
        names = key_of("post", post_id) if post_id else key_of("author", author_id), author_id and key_of(author_id)
        new = replace(retraction, post_id="", author_id=None)
        sql = "SELECT rowid, record FROM retraction_log WHERE subject = ? AND author IS ?"
        known = {number: stored_retraction(record) for number, record in self._query(sql, *names)}
        if any(each == new or _outdates(each, new) for each in known.values()):
            return False
        needed = sorted((n for n in known if not _outdates(new, known[n])), key=lambda n: arrival(known[n]))
        for number in known.keys() - needed[-_MOST_A_POST:]:
            self._query("DELETE FROM retraction_log WHERE rowid = ?", number)
        self._query("INSERT INTO retraction_log VALUES (?, ?, ?, ?)", *names, new.to_json().decode(), seen_at)
        return True

    def about(self, record: Flag | Post) -> list[Retraction]:
        """Those that name its post, by either id, or its author. Each is returned as if it named the post's own id."""
        post_id, author_id = record.id if isinstance(record, Post) else record.post_id, record.author_id
        rows = self._query(
            """SELECT record FROM retraction_log
            WHERE subject IN (?, ?, ?) AND (author IS NULL OR ?4 IS NULL OR author = ?4)""",
            *(key_of("post", post_id), key_of("post", record.platform_ids.get("id"))),
            *((key_of("author", author_id), key_of(author_id)) if author_id else (None, None)),
        )
        return [replace(stored_retraction(stored), post_id=post_id) for (stored,) in rows]

    def forget_before(self, moment: float) -> None:
        self._query("DELETE FROM retraction_log WHERE seen_at < ?", moment)


def _outdates(new: Retraction, old: Retraction) -> bool:
    """Whether the log can do without `old`. It needs every delete, since each is a fresh start for what follows it."""

    def kind(each: Retraction) -> object:
        return each.reason, each.unchanged, each.revision == UNDATED

    return not is_delete(old) and kind(new) == kind(old) and is_before(old, new) and not arrived_before(new, old)
