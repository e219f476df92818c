"""Posts that Kafka still has, read by their place."""

import time
from collections.abc import Iterator
from typing import Any

from kafka import TopicPartition

from jointedi_agents.kafka.reading import read_post
from jointedi_agents.kafka.seeking import poll
from jointedi_agents.kafka.topics import partitions_of
from jointedi_core.errors import JointEDIError, Unavailable
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader
from jointedi_core.post import Post

_READING_SECONDS = 8


class NoSuchPost(JointEDIError):
    """Asking again will not help."""


def post_behind(flag: Flag, consumer: Any, posts_topic: str, reader: PostReader) -> Post:
    """Raises NoSuchPost, or Unavailable."""
    topic, number, offset = (flag.source.get(name) for name in ("topic", "partition", "offset"))
    # Whoever can write a flag must not get to read any topic through it.
    if topic != posts_topic or not isinstance(number, int) or not isinstance(offset, int):
        raise NoSuchPost(f"this flag does not come from the topic {posts_topic}")
    partition = TopicPartition(topic, number)
    is_there = partition in partitions_of(consumer, topic) and offset in retained(consumer, partition)
    records = list(records_at(consumer, {partition: range(offset, offset + 1)})) if is_there else []
    for post in (post for record in records for post in read_post(reader, record).posts):
        if flag.is_quoted_from(post):
            return post
    if records:
        raise NoSuchPost("Kafka's record does not read as this post; give this service the agents' field settings")
    raise NoSuchPost("Kafka no longer has this post")


def retained(consumer: Any, partition: TopicPartition) -> range:
    return range(consumer.beginning_offsets([partition])[partition], consumer.end_offsets([partition])[partition])


def records_at(consumer: Any, wanted: dict[TopicPartition, range]) -> Iterator[Any]:
    """The records that exist at those offsets: compaction and transactions leave gaps. Raises Unavailable."""
    wanted = {partition: offsets for partition, offsets in wanted.items() if offsets}
    if wanted:
        consumer.assign(list(wanted))
    for partition, offsets in wanted.items():
        consumer.seek(partition, offsets.start)
    deadline = time.monotonic() + _READING_SECONDS
    while any(consumer.position(partition) < offsets.stop for partition, offsets in wanted.items()):
        if time.monotonic() > deadline:
            raise Unavailable(f"It has sent no post for {_READING_SECONDS} s.")
        if records := list(poll(consumer)):
            yield from (record for record in records if record.offset in wanted[record.topic, record.partition])
            deadline = time.monotonic() + _READING_SECONDS
