"""Reading topics without joining a group."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.seeking import poll, until_end
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import existing_topics, partitions_of
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction

_LOOK_FOR_TOPICS_SECONDS = 10


def for_ever(consumer: Any, kafka: KafkaSettings, wanted: Callable[[str], bool]) -> Iterator[list[Any]]:
    """What each poll brings, which may be nothing. New topics and partitions that are `wanted` join in."""
    while True:
        deadline = time.monotonic() + _LOOK_FOR_TOPICS_SECONDS
        while time.monotonic() < deadline:
            yield list(poll(consumer))
        # If the broker is away, the consumer reconnects by itself, and the next round looks again.
        with suppress(JointEDIError):
            assign_topics(consumer, kafka, wanted)


def read_flags(
    kafka: KafkaSettings, topics: TopicSettings, *, from_start: bool, follow: bool
) -> Iterator[Flag | Retraction]:
    with consumer_client(kafka) as consumer:
        assign_flag_topics(consumer, kafka, topics)
        if not from_start:
            consumer.seek_to_end()
        polls = for_ever(consumer, kafka, topics.is_flags_topic) if follow else [until_end(consumer)]
        records = our_records(chain.from_iterable(polls))
        yield from (record for _, record in records if isinstance(record, Flag | Retraction))


def assign_flag_topics(consumer: Any, kafka: KafkaSettings, topics: TopicSettings) -> None:
    assign_topics(consumer, kafka, topics.is_flags_topic)
    if not consumer.assignment():
        raise JointEDIError(
            f"Kafka at {kafka.broker} has no topic {topics.flags_topic}; check the name, or run `jointedi topics`."
        )


def assign_topics(consumer: Any, kafka: KafkaSettings, wanted: Callable[[str], bool]) -> None:
    names = filter(wanted, existing_topics(kafka))
    partitions = {partition for name in names for partition in partitions_of(consumer, name)}
    if partitions - consumer.assignment():
        positions = {partition: consumer.position(partition) for partition in consumer.assignment() & partitions}
        consumer.assign(list(partitions))
        for partition, position in positions.items():
            consumer.seek(partition, position)
