"""Canaries: made-up posts, for each of which an agent tries its model and answers on the flags topic."""

import time
import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.following import assign_flag_topics
from jointedi_agents.kafka.seeking import poll
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic

KEY_PREFIX = b"jointedi-canary-"


class CanaryResult(NamedTuple):
    partition: int
    seconds: float
    # None if no answer came in time.
    record: dict[str, Any] | None


def send_canaries(kafka: KafkaSettings, topics: TopicSettings, seconds: float) -> Iterator[CanaryResult]:
    """One to each partition, since each may have an agent of its own."""
    require_topic(kafka, topics.posts_topic)
    with consumer_client(kafka) as consumer, producer_client(kafka) as producer:
        assign_flag_topics(consumer, kafka, topics)
        for partition, end in consumer.end_offsets(list(consumer.assignment())).items():
            consumer.seek(partition, end)
        partitions = partitions_of(consumer, topics.posts_topic)
        waiting = {KEY_PREFIX + uuid.uuid4().hex.encode(): each.partition for each in partitions}
        started = time.monotonic()
        for key, number in waiting.items():
            post = orjson.dumps({"id": key.decode(), "text": "JointEDI canary"})
            producer.send(topics.posts_topic, post, key, partition=number).get()
        while waiting and time.monotonic() < started + seconds:
            for record in poll(consumer):
                if record.key in waiting:
                    yield CanaryResult(waiting.pop(record.key), time.monotonic() - started, orjson.loads(record.value))
        yield from (CanaryResult(number, seconds, None) for number in waiting.values())
