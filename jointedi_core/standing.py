"""Which flags stand. The desk, the forwarder, `backfill` and `compare` all ask here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from jointedi_core.feedback.database import key_of
from jointedi_core.flag import Flag
from jointedi_core.post import FIRST_VERSION, UNDATED, Post
from jointedi_core.retraction import Retraction, Version, arrival, arrived_before, is_before, is_delete

# Runs SQL with its values, and gives the rows.
Query = Callable[..., list[Any]]
# An edit replaces the one before it in the log. Deletes and edits that came out of order do not, so they need a limit.
_MOST_A_POST = 32


class Fate(NamedTuple):
    stands: bool
    # What withdrew the flag. If the flag stands, this is set only where a person at risk has deleted the post.
    retraction: Retraction | None = None


def fate_of(flag: Flag, retractions: Iterable[Retraction]) -> Fate:
    """The retractions may be in any order, repeated, and of other posts."""
    later = _later_than(flag, [each for each in retractions if each.is_about(flag)])
    if withdrawing := [each for each in later if not each.spares(flag)]:
        return Fate(False, max(withdrawing, key=is_delete))
    # Of several deletes, prefer one that gives its cause: the tombstone that follows it gives none.
    return Fate(True, max(later, key=lambda each: bool(each.cause), default=None))


def _later_than(record: Version, retractions: Sequence[Retraction]) -> list[Retraction]:
    """A delete, or an edit with no time, is a fresh start: what came before it has no say over what comes after."""
    starts = [each for each in retractions if (is_delete(each) or each.revision == UNDATED) and is_before(each, record)]
    return [
        each for each in retractions if is_before(record, each) and not any(is_before(each, start) for start in starts)
    ]


class Retractions:
    """Those that may yet decide a flag's fate, in its owner's SQLite file. It keeps hashes of ids, and no ids.

    The owner creates `retraction_log (subject BLOB, author BLOB, record TEXT, seen_at REAL)`, indexed by `subject`.
    """

    def __init__(self, query: Query) -> None:
        self._query = query

    def add(self, retraction: Retraction, seen_at: float = 0) -> bool:
        """False if it is no news."""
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

    def fate_of(self, flag: Flag) -> Fate:
        return fate_of(flag, self.about(flag))

    def is_current(self, post: Post) -> bool:
        """False for a version that has since been edited or deleted."""
        return not _later_than(post, self.about(post))

    def may_await_a_delete(self, flag: Flag) -> bool:
        """Whether it is of a new post, and is outranked only by edits that arrived before it. See held_flags.py."""
        if flag.revision != FIRST_VERSION:
            return False
        later = [each for each in _later_than(flag, self.about(flag)) if not each.spares(flag)]
        return bool(later) and all(not is_delete(each) and arrived_before(each, flag) for each in later)

    def about(self, record: Flag | Post) -> list[Retraction]:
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


def stored_retraction(record: str | bytes) -> Retraction:
    """It was checked on its way in."""
    fields = orjson.loads(record)
    return Retraction(**fields | {name: tuple(fields.get(name, ())) for name in ("unchanged", "kept")})


def _outdates(new: Retraction, old: Retraction) -> bool:
    """Whether the log can do without `old`. It needs every delete, since each is a fresh start for what follows it."""

    def kind(each: Retraction) -> object:
        return each.reason, each.unchanged, each.revision == UNDATED

    return not is_delete(old) and kind(new) == kind(old) and is_before(old, new) and not arrived_before(new, old)
