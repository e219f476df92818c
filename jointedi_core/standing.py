"""The rules for which flags stand. The desk, the forwarder, `backfill` and `compare` have no others."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jointedi_core.flag import Flag
from jointedi_core.post import FIRST_VERSION, UNDATED, Post
from jointedi_core.retraction import Retraction, Version, arrived_before, is_before, is_delete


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


def is_current(post: Post, retractions: Sequence[Retraction]) -> bool:
    """False for a version that has since been edited or deleted. The retractions must be of this post."""
    return not _later_than(post, retractions)


def may_await_a_delete(flag: Flag, retractions: Sequence[Retraction]) -> bool:
    """Whether it is of a new post, and is outranked only by edits that arrived before it. See held_flags.py.

    The retractions must be of its post.
    """
    if flag.revision != FIRST_VERSION:
        return False
    later = [each for each in _later_than(flag, retractions) if not each.spares(flag)]
    return bool(later) and all(not is_delete(each) and arrived_before(each, flag) for each in later)


def _later_than(record: Version, retractions: Sequence[Retraction]) -> list[Retraction]:
    """A delete, or an edit with no time, is a fresh start: what came before it has no say over what comes after."""
    starts = [each for each in retractions if (is_delete(each) or each.revision == UNDATED) and is_before(each, record)]
    return [
        each for each in retractions if is_before(record, each) and not any(is_before(each, start) for start in starts)
    ]
