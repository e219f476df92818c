"""What new words are sought in: the posts topic as timed events, less what the feedback topic erases."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jointedi_agents.kafka.canary import KEY_PREFIX
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import Take
from jointedi_agents.kafka.reading import read_post
from jointedi_agents.kafka.seeking import Progress, records_up_to, seek_to_time
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_core.feedback.records import Erasure, Feedback
from jointedi_core.inputs.reader import PostReader
from jointedi_core.post import Event


def events_of(records: Iterable[Any], reader: PostReader) -> Iterator[tuple[Event, float]]:
    """What cannot be read is passed over, since the agents make a dead letter of it."""
    for record in records:
        if not (record.key and record.key.startswith(KEY_PREFIX)):
            yield from ((event, record.timestamp / 1000) for event in read_post(reader, record).events)


def erasures_to(erase: Callable[[Erasure], object]) -> Take:
    def take(records: Iterable[Feedback | Erasure]) -> None:
        for record in records:
            if isinstance(record, Erasure):
                erase(record)

    return take


def retained_events(
    kafka: KafkaSettings, topic: str, reader: PostReader, since: float, progress: Progress
) -> Iterator[tuple[Event, float]]:
    require_topic(kafka, topic)
    with consumer_client(kafka, isolation_level="read_committed") as consumer:
        ends = seek_to_time(consumer, partitions_of(consumer, topic), int(since * 1000))
        yield from events_of(records_up_to(ends, consumer, "Reading posts", progress), reader)
