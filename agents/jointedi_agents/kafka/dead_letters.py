"""A dead letter is the record's own key and bytes, with the reason and its origin in headers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.reading import headers_for_replay, needed_headers
from jointedi_agents.kafka.seeking import until_end
from jointedi_agents.kafka.sending import Message, Sent, send_confirmed
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic

SCHEMA = 1


@dataclass(frozen=True, slots=True)
class DeadLetter:
    reason: str
    topic: str
    partition: int
    offset: int
    key: bytes | None
    # None if the dead-letter topic refused it as too large. It is then read from its origin.
    value: bytes | None
    # What a replay sends with it: its origin, and those of its own headers without which it cannot be read.
    own_headers: list[tuple[str, bytes]] = field(default_factory=list)

    def headers(self) -> list[tuple[str, bytes]]:
        named = {"schema": SCHEMA, "reason": self.reason}
        origin = {"topic": self.topic, "partition": self.partition, "offset": self.offset}
        return [(name, str(value).encode()) for name, value in (named | origin).items()] + self.own_headers

    @classmethod
    def from_record(cls, record: Any) -> Self:
        headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
        try:
            origin = headers["topic"], int(headers["partition"]), int(headers["offset"])
        except (KeyError, ValueError):
            origin = record.topic, record.partition, record.offset
        reason = headers.get("reason", "not written by JointEDI")
        return cls(reason, *origin, record.key, record.value, needed_headers(record.headers))


def list_dead_letters(kafka: KafkaSettings, topics: TopicSettings) -> Iterator[DeadLetter]:
    require_topic(kafka, topics.dead_topic)
    with consumer_client(kafka) as consumer:
        consumer.assign(partitions_of(consumer, topics.dead_topic))
        yield from map(DeadLetter.from_record, until_end(consumer))


def replay_dead_letters(kafka: KafkaSettings, topics: TopicSettings, group: str) -> Sent:
    """Sends each to the posts topic once: a group of its own remembers how far the last replay got."""
    require_topic(kafka, topics.dead_topic)
    require_topic(kafka, topics.posts_topic)
    reached: dict[TopicPartition, OffsetAndMetadata] = {}

    def messages(consumer: Any) -> Iterator[Message]:
        for record in until_end(consumer):
            letter = DeadLetter.from_record(record)
            yield (
                (letter.key, letter.value, letter.own_headers)
                if letter.value is not None
                else _from_origin(kafka, letter)
            )
            reached[TopicPartition(record.topic, record.partition)] = OffsetAndMetadata(record.offset + 1, "", -1)

    with consumer_client(kafka, f"{group}.replay") as consumer, producer_client(kafka) as producer:
        consumer.assign(partitions_of(consumer, topics.dead_topic))
        sent = send_confirmed(producer, topics.posts_topic, messages(consumer))
        if reached:
            consumer.commit(reached)
    return sent


def _from_origin(kafka: KafkaSettings, letter: DeadLetter) -> Message:
    origin = TopicPartition(letter.topic, letter.partition)
    with consumer_client(kafka) as consumer:
        consumer.assign([origin])
        consumer.seek(origin, letter.offset)
        record = next(until_end(consumer), None)
    if record and record.offset == letter.offset:
        return record.key, record.value, headers_for_replay(record)
    # Past its retention, an empty record stands in for it, which the agents skip.
    return None, b""
