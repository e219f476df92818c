"""The feedback topic, and its way into the store."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.following import for_ever
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.seeking import until_end
from jointedi_agents.kafka.sending import Message
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_agents.service.retrying import keep_running
from jointedi_core.batches import batches_by_size
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure, Feedback

_TRANSACTION_BYTES = 2**20
# Such as `FeedbackStore.add`.
Take = Callable[[Iterable[Feedback | Erasure]], object]


def as_messages(records: Iterable[Feedback | Erasure | PostDecision]) -> Iterator[Message]:
    return (((record.post_id or record.author_id or "").encode(), record.to_json()) for record in records)


def catch_up(kafka: KafkaSettings, topic: str, take: Take) -> None:
    """Always from the start: the topic is small, the store ignores repeats, and no offset can then go wrong."""
    require_topic(kafka, topic)
    with consumer_client(kafka) as consumer:
        consumer.assign(partitions_of(consumer, topic))
        for records in batches_by_size(until_end(consumer), lambda r: len(r.value or b""), _TRANSACTION_BYTES):
            take(_readable(records))


def follow_feedback(kafka: KafkaSettings, topic: str, take: Take) -> None:
    def follow() -> None:
        with consumer_client(kafka) as consumer:
            consumer.assign(partitions_of(consumer, topic))
            for records in filter(None, for_ever(consumer, kafka, lambda name: name == topic)):
                take(_readable(records))

    keep_running(follow)


def _readable(records: Iterable[Any]) -> Iterator[Feedback | Erasure]:
    return (record for _, record in our_records(records) if isinstance(record, Feedback | Erasure))
