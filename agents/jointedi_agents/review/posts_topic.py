"""Whole posts, read from the posts topic when someone asks. The desk keeps no copy of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import Any, Protocol

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.past_posts import NoSuchPost, post_behind, records_at, retained
from jointedi_agents.kafka.reading import read_post
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of
from jointedi_agents.review.refusals import Refused
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader
from jointedi_core.post import Post

# A hung broker holds each reader's thread, and decisions need threads too.
READERS_AT_ONCE = 8
_RECENT_CHARACTERS = 10_000_000
# So that fetching one record does not wait for, or bring, the records after it.
_ONE_RECORD_AT_A_TIME = {"fetch_max_wait_ms": 0, "max_partition_fetch_bytes": 4096}
_NOT_ANSWERING = "Kafka does not answer, so the post cannot be read now"


class PostSource(Protocol):
    """Its calls block, and raise Refused with the reason where they have nothing to give."""

    def whole(self, flag: Flag) -> Post: ...

    def wholes(self, flags: Sequence[Flag]) -> list[Post | None]: ...

    def recent(self, most: int) -> list[Post]: ...

    def at(self, places: list[tuple[int, int]]) -> list[Post]: ...


class PostsTopic:
    def __init__(self, kafka: KafkaSettings, topic: str, reader: PostReader) -> None:
        self._kafka = kafka
        self._topic = topic
        self._reader = reader
        self._turns = BoundedSemaphore(READERS_AT_ONCE)

    def whole(self, flag: Flag) -> Post:
        with self._consumer() as consumer:
            return post_behind(flag, consumer, self._topic, self._reader)

    def wholes(self, flags: Sequence[Flag]) -> list[Post | None]:
        """None for each that Kafka no longer has."""
        posts: list[Post | None] = []
        with self._consumer(**_ONE_RECORD_AT_A_TIME) as consumer:
            for flag in flags:
                try:
                    posts.append(post_behind(flag, consumer, self._topic, self._reader))
                except NoSuchPost:
                    posts.append(None)
        return posts

    def recent(self, most: int) -> list[Post]:
        """Those of about that many records, an equal share from the end of each partition."""
        posts: list[Post] = []
        characters = 0
        with self._consumer() as consumer:
            partitions = partitions_of(consumer, self._topic)
            share = most // max(1, len(partitions))
            for record in records_at(consumer, {each: retained(consumer, each)[-share:] for each in partitions}):
                reading = read_post(self._reader, record)
                posts += reading.posts
                if (characters := characters + reading.characters) > _RECENT_CHARACTERS:
                    break
        return posts

    def at(self, places: list[tuple[int, int]]) -> list[Post]:
        """Those that Kafka still has at these partitions and offsets."""
        with self._consumer() as consumer:
            kept = {each.partition: (each, retained(consumer, each)) for each in partitions_of(consumer, self._topic)}
            return [
                post
                for number, offset in places
                if number in kept and offset in kept[number][1]
                for record in records_at(consumer, {kept[number][0]: range(offset, offset + 1)})
                for post in read_post(self._reader, record).posts
            ]

    @contextmanager
    def _consumer(self, **options: Any) -> Iterator[Any]:
        if not self._turns.acquire(blocking=False):
            raise Refused(_NOT_ANSWERING)
        try:
            with consumer_client(self._kafka, **options) as consumer:
                yield consumer
        except NoSuchPost as reason:
            raise Refused(str(reason)) from None
        except JointEDIError as problem:
            raise Refused(f"{_NOT_ANSWERING}. {problem}".rstrip(".")) from None
        finally:
            self._turns.release()
