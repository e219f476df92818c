"""A post, whatever platform it came from, and what can happen to one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

# Topic, partition, offset and timestamp; or file and line.
Source = Mapping[str, str | int]
# Marks in a source: the record had no value; the record's key was not its post's id.
TOMBSTONE, OTHER_KEY = "tombstone", "other_key"
# Later than any time in microseconds, and with room to spare in a double, which is how some read JSON's numbers.
END_OF_TIME = 9 * 10**15
# A platform's time that lies further ahead than this is not believed.
CLOCKS_AHEAD_SECONDS = 5
# The two revisions that are no time: of a new post, and of an edit or a delete.
FIRST_VERSION, UNDATED = 0, 1
# `removed` is by the platform's moderators. Only a forwarder says `erased`.
Cause = Literal["removed", "made_private", "account_deleted", "erased"]


@dataclass(frozen=True, slots=True)
class Post:
    """What there is to judge. Only `id` and `texts` are needed; the rest is copied into its flags."""

    id: str
    # Plain text by field name: {"text": …}, or {"title": …, "selftext": …}.
    texts: Mapping[str, str]
    author_id: str | None = None
    url: str | None = None
    created_at: str | None = None
    source: Source = field(default_factory=dict)
    passthrough: Mapping[str, Any] = field(default_factory=dict)
    # What else the platform calls it: Bluesky's `cid`, or the record's own `id` where ours differs.
    platform_ids: Mapping[str, str] = field(default_factory=dict)
    # As its author tagged it, so only a hint: ("de",).
    languages: tuple[str, ...] = ()
    # When the platform says that this version arose, as a rule in microseconds. 0 where it does not say.
    changed_at: int = 0
    # Fields whose text the record leaves out because it has not changed.
    unchanged: tuple[str, ...] = ()

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts.values()))

    @property
    def revision(self) -> int:
        """`retraction.is_before` orders the events of one post by it."""
        return UNDATED + self.changed_at if self.changed_at else FIRST_VERSION


@dataclass(frozen=True, slots=True)
class Edit(Post):
    """A post as it now stands, under the id that it always had."""

    # Who made it, on a network where anyone may send one. It counts only against that author's flags.
    by: str | None = None

    @property
    def revision(self) -> int:
        return UNDATED + self.changed_at


@dataclass(frozen=True, slots=True)
class Delete:
    """The end of a post, until it is restored or made anew. With the cause `account_deleted`, of all posts of `by`."""

    id: str
    source: Source = field(default_factory=dict, compare=False)
    # END_OF_TIME on a platform that never restores a post or reuses its id.
    changed_at: int = 0
    by: str | None = None
    cause: Cause | None = None
    # Fields that outlive it.
    unchanged: tuple[str, ...] = ()

    @property
    def revision(self) -> int:
        return UNDATED + self.changed_at


def account_deleted(author_id: str, changed_at: int = 0) -> Delete:
    return Delete("", changed_at=changed_at, by=author_id, cause="account_deleted")


Event = Post | Edit | Delete


def as_edit(post: Post, changed_at: int = 0) -> Edit:
    values: dict[str, Any] = {each.name: getattr(post, each.name) for each in fields(post)}
    values["changed_at"] = changed_at or post.changed_at
    return Edit(**values)
