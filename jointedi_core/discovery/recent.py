"""The latest posts, or a fair sample of them where they are too many to hold."""

import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jointedi_core.discovery.erased import Erased
from jointedi_core.feedback.records import Erasure
from jointedi_core.limits import POST_CHARACTERS, RECENT_BYTES
from jointedi_core.post import Delete, Edit, Event, Post

# What a text costs to hold, besides its own bytes.
_OVERHEAD = 150
_THINNING = 0.8
_MOST_DELETES_WAITING = 50_000


class Text(NamedTuple):
    """One field of a post."""

    text: str
    post_id: str
    field: str = "text"
    author_id: str | None = None
    # In seconds since 1970.
    posted_at: float = 0
    # Of its Kafka record.
    partition: int = 0
    offset: int = 0


def texts_of(post: Post, posted_at: float) -> tuple[Text, ...]:
    if post.characters > POST_CHARACTERS:
        return ()
    place = int(post.source.get("partition", 0)), int(post.source.get("offset", 0))
    return tuple(
        Text(text, post.id, field, post.author_id, posted_at, *place) for field, text in post.texts.items() if text
    )


class Recent:
    def __init__(self, most_bytes: int = RECENT_BYTES) -> None:
        self._most = most_bytes
        self._posts: dict[str, tuple[Text, ...]] = {}
        self._bytes = 0
        # The time of each delete whose post is not held, by post id and sender; an account's has the id "".
        # They are applied in one pass, which also catches a post that another partition brought after its delete.
        self._deletes: dict[tuple[str, str | None], float] = {}
        self._erased = Erased()
        # The share of posts that the sample takes. A hash of a post's id says whether it is among them.
        self.share_kept = 1.0

    def take(self, event: Event, when: float) -> None:
        held = self._posts.get(event.id, ())
        if isinstance(event, Delete) and not held:
            self._deletes[event.id, event.by] = when
            if len(self._deletes) > _MOST_DELETES_WAITING:
                self._apply_deletes()
            return
        by = event.by if isinstance(event, Edit | Delete) else None
        if held and by and held[0].author_id not in (None, by):
            return
        self._remove(event.id)
        texts = tuple(each for each in held if each.field in event.unchanged)
        # To most platforms a like is an edit, and an old post that is liked is no new use of its words.
        if isinstance(event, Post) and (held or not isinstance(event, Edit)):
            texts += texts_of(event, held[0].posted_at if held else when)
        if texts and self._is_kept(event.id):
            self._posts[event.id] = texts
            self._bytes += _size(texts)
        while self._bytes > self._most:
            self.share_kept *= _THINNING
            self._remove_where(lambda text: not self._is_kept(text.post_id))

    def erase(self, erasure: Erasure) -> None:
        """It holds for posts that are taken later too. Any thread may call it."""
        self._erased.add(erasure)

    def expire(self, before: float) -> list[Text]:
        """Takes out and returns the older texts, and keeps more of those to come if there is now room."""
        self._apply_deletes()
        expired = self._remove_where(lambda text: text.posted_at < before)
        if self._bytes < self._most * _THINNING**2:
            self.share_kept = min(1, self.share_kept / _THINNING)
        return [text for text in expired if not self._is_erased(text)]

    def texts(self) -> Iterator[Text]:
        self._apply_deletes()
        self._remove_where(self._is_erased)
        return (text for texts in self._posts.values() for text in texts)

    def _apply_deletes(self) -> None:
        self._remove_where(self._is_deleted)
        self._deletes.clear()

    def _is_deleted(self, text: Text) -> bool:
        names = (text.post_id, None), (text.post_id, text.author_id), ("", text.author_id)
        return text.posted_at <= max(self._deletes.get(name, -1) for name in names)

    def _is_erased(self, text: Text) -> bool:
        return self._erased.covers(text.post_id, text.author_id, text.posted_at)

    def _remove_where(self, is_meant: Callable[[Text], bool]) -> list[Text]:
        meant = [post_id for post_id, texts in self._posts.items() if is_meant(texts[0])]
        return [text for post_id in meant for text in self._remove(post_id)]

    def _remove(self, post_id: str) -> tuple[Text, ...]:
        texts = self._posts.pop(post_id, ())
        self._bytes -= _size(texts)
        return texts

    def _is_kept(self, post_id: str) -> bool:
        return zlib.crc32(post_id.encode()) < self.share_kept * 2**32


def _size(texts: tuple[Text, ...]) -> int:
    return sum(len(each.text.encode()) + len(each.post_id) + len(each.author_id or "") + _OVERHEAD for each in texts)
