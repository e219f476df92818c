"""A stretch of the posts topic, read in no consumer group."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.following import poll
from jointedi_agents.kafka.reading import read_post
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_agents.observe.canary import KEY_PREFIX
from jointedi_agents.rejudging.ledger import Ledger
from jointedi_agents.rejudging.settings import START_OF_TIME, StretchSettings
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader, Reading
from jointedi_core.outcome import Outcome

# Given a step's name, how many records it has done, and how many it has in all.
Progress = Callable[[str, int, int], object]
_SILENCE_SECONDS = 60


class Stretch:
    """A post's time is that of its Kafka record."""

    def __init__(self, kafka: KafkaSettings, topic: str, times: StretchSettings, reader: PostReader) -> None:
        require_topic(kafka, topic)
        self._kafka = kafka
        self._topic = topic
        self._reader = reader
        self._since = int((times.since or START_OF_TIME).timestamp() * 1000)
        self._until = times.until.timestamp() * 1000 if times.until else math.inf

    def readings(self, ledger: Ledger, progress: Progress) -> Iterator[Reading]:
        """It reads on to where the topic ended when it began, and puts the edits and deletes there in the ledger."""
        # As the agents read it: an aborted post was never published.
        with consumer_client(self._kafka, isolation_level="read_committed") as consumer:
            ends = seek_to_time(consumer, partitions_of(consumer, self._topic), self._since)
            for record in records_up_to(ends, consumer, "Judging posts", progress):
                if record.key and record.key.startswith(KEY_PREFIX):
                    continue
                reading = read_post(self._reader, record)
                if self._since <= record.timestamp < self._until:
                    yield reading
                else:
                    for retraction in Outcome(reading, reading.problem).retractions:
                        ledger.add_retraction(retraction)

    def check_named_fields(self) -> None:
        """Once it is read. Raises JointEDIError for a field that the user named and that no record had."""
        if slip := self._reader.named.slip():
            raise JointEDIError(f"In {self._topic}, {slip}.")


def seek_to_time(consumer: Any, partitions: list[Any], milliseconds: int) -> dict[Any, int]:
    """Assigns the partitions, each from its first record of that time or later. Returns where each ends now."""
    consumer.assign(partitions)
    ends = dict(consumer.end_offsets(partitions))
    if not milliseconds:
        consumer.seek_to_beginning()
        return ends
    firsts = consumer.offsets_for_times(dict.fromkeys(partitions, milliseconds))
    for partition in partitions:
        consumer.seek(partition, firsts[partition].offset if firsts[partition] else ends[partition])
    return ends


def records_up_to(ends: Mapping[Any, int], consumer: Any, step: str, progress: Progress) -> Iterator[Any]:
    """Raises JointEDIError if the broker falls silent, so that it always ends."""

    def left() -> int:
        behind = {partition: end - consumer.position(partition) for partition, end in ends.items()}
        # Or a busy partition would go on filling each poll with what came after its end.
        consumer.pause(*(partition for partition, count in behind.items() if count <= 0))
        return sum(max(0, count) for count in behind.values())

    total = remaining = left()
    heard_at = time.monotonic()
    while remaining:
        progress(step, total - remaining, total)
        yield from (record for record in poll(consumer) if record.offset < ends[record.topic, record.partition])
        before, remaining = remaining, left()
        if remaining < before:
            heard_at = time.monotonic()
        elif time.monotonic() > heard_at + _SILENCE_SECONDS:
            raise JointEDIError(f"Kafka has sent nothing for {_SILENCE_SECONDS} s; check its health, and try again.")
    progress(step, total, total)
