"""The record that says that a post's earlier flags no longer stand. docs/flags.md describes each field."""

from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

import orjson

from jointedi_core.errors import UnreadableRecord
from jointedi_core.flag import SCHEMA, Flag
from jointedi_core.post import END_OF_TIME, FIRST_VERSION, OTHER_KEY, TOMBSTONE, UNDATED, Cause, Delete, Edit, Source

# Within this, the clocks of two producers may disagree, and a partition's offsets tell the order better.
_CLOCKS_DIFFER_MS = 600_000


class Version(Protocol):
    """A post, a flag or a retraction."""

    @property
    def revision(self) -> int: ...

    @property
    def source(self) -> Source: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Retraction:
    """Sent for every edit and delete, flagged or not, so that an agent need remember nothing."""

    schema: int = SCHEMA
    type: Literal["retraction"] = "retraction"
    # Empty where it is of all the posts of `author_id`.
    post_id: str
    reason: Literal["deleted", "edited"]
    revision: int = 0
    source: Source = field(default_factory=dict)
    # Fields that the edit or delete left alone and did not carry. Their flags still stand.
    unchanged: tuple[str, ...] = ()
    # With one, it is only of that author's flags.
    author_id: str | None = None
    # Of a delete, where more is known.
    cause: Cause | None = None
    # The ids of the edited post's own flags. Those that it had before, as after a like, stand without a break.
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, event: Edit | Delete, kept: tuple[str, ...] = ()) -> Self:
        return cls(
            post_id=event.id,
            reason="deleted" if isinstance(event, Delete) else "edited",
            revision=event.revision,
            source=event.source,
            unchanged=event.unchanged,
            author_id=event.by,
            cause=event.cause if isinstance(event, Delete) else None,
            kept=kept,
        )

    def withdraws(self, flag: Flag) -> bool:
        """The same answer whichever of the two arrived first. `standing.fate_of` weighs several retractions."""
        return self.is_about(flag) and is_before(flag, self) and not self.spares(flag)

    def is_about(self, flag: Flag) -> bool:
        """Whether it names the flag's post or author, and keeps neither the flag nor its field. Age does not count."""
        # On a topic that is keyed by author, the tombstone of author 5 is not the delete of post 5.
        if TOMBSTONE in self.source and OTHER_KEY in flag.source:
            return False
        if self.post_id:
            # X may name a deleted post by the id of its latest version.
            is_named = self.post_id in (flag.post_id, flag.platform_ids.get("id"))
            is_theirs = is_named and (self.author_id == flag.author_id or None in (self.author_id, flag.author_id))
        else:
            is_theirs = self.author_id is not None and self.author_id == flag.author_id
        return is_theirs and flag.field not in self.unchanged and flag.flag_id not in self.kept

    def spares(self, flag: Flag) -> bool:
        """People at risk often delete what they wrote, and are no safer for it."""
        return self.reason == "deleted" and flag.is_at_risk and self.cause != "erased"

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=dict)


def is_before(one: Version, other: Version) -> bool:
    """Of two records of one post. The platform's times decide; where they cannot, the order of arrival does."""
    if _revisions_decide(one, other):
        return one.revision < other.revision
    if arrived_before(one, other) or arrived_before(other, one):
        return arrived_before(one, other)
    return (is_delete(one), one.revision) < (is_delete(other), other.revision)


def arrived_before(one: Version, other: Version) -> bool:
    """By offsets within one partition or file, unless the timestamps are far apart; otherwise by timestamps."""
    (time, *place), (other_time, *other_place) = arrival(one), arrival(other)
    if any(one.source.get(name) != other.source.get(name) for name in ("topic", "partition")):
        return time < other_time
    if abs(time - other_time) < _CLOCKS_DIFFER_MS and place != other_place:
        return place < other_place
    return time < other_time


def arrival(record: Version) -> tuple[int, int, int]:
    """Its timestamp, its offset or line, and its place in the record. What the source lacks is 0."""
    source = record.source
    position = source.get("offset", source.get("line", 0))
    return int(source.get("timestamp", 0)), int(position), int(source.get("item", 0))


def require_order(record: Version) -> None:
    """Raises UnreadableRecord for a record that the functions here could not compare, or a table not hold."""
    try:
        fits = max(map(abs, (record.revision, *arrival(record)))) < 2**63
    except ValueError:
        fits = False
    if not fits:
        raise UnreadableRecord("its `source` or `revision` is no number")


def is_delete(record: Version) -> bool:
    return isinstance(record, Retraction) and record.reason == "deleted"


def _revisions_decide(one: Version, other: Version) -> bool:
    """True if both have a time, if one is a final delete, or if a first version meets a dated edit."""
    lower, higher = sorted((one, other), key=lambda record: record.revision)
    if lower.revision == higher.revision:
        return False
    if higher.revision > END_OF_TIME:
        return True
    # A first version is older than any dated edit, but may be a deleted post's successor.
    may_be_made_anew = lower.revision == FIRST_VERSION and is_delete(higher)
    return UNDATED not in (lower.revision, higher.revision) and not may_be_made_anew
