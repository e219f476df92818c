"""The feedback topic, and its way into the store."""

import time
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import Any

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.following import for_ever, until_end
from jointedi_agents.kafka.sending import Message
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_agents.logs import describe, end_process, log
from jointedi_agents.settings import KafkaSettings
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError, UnreadableRecord
from jointedi_core.feedback.records import Erasure, Feedback, read_record
from jointedi_core.feedback.store import FeedbackStore

_TRANSACTION_BYTES = 2**20
_RETRY_SECONDS = 2


def as_messages(records: Iterable[Feedback | Erasure]) -> Iterator[Message]:
    return (((record.post_id or record.author_id or "").encode(), record.to_json()) for record in records)


def catch_up(kafka: KafkaSettings, topic: str, store: FeedbackStore) -> None:
    """Always from the start: the topic is small, the store ignores repeats, and no offset can then go wrong."""
    require_topic(kafka, topic)
    with consumer_client(kafka) as consumer:
        consumer.assign(partitions_of(consumer, topic))
        for records in batches_by_size(until_end(consumer), lambda r: len(r.value or b""), _TRANSACTION_BYTES):
            store.add(_readable(records))


def follow_feedback(kafka: KafkaSettings, topic: str, store: FeedbackStore) -> None:
    def follow() -> None:
        with consumer_client(kafka) as consumer:
            consumer.assign(partitions_of(consumer, topic))
            for records in filter(None, for_ever(consumer, kafka, lambda name: name == topic)):
                store.add(_readable(records))

    keep_running(follow)


def keep_running(follow: Callable[[], None]) -> None:
    """In a thread, begun again whenever the broker or the store fails it."""

    def run() -> None:
        while True:
            try:
                follow()
            except JointEDIError as problem:
                log.warning("Reading a topic failed; trying again", cause=str(problem))
            except Exception as error:
                end_process(f"Unexpected {describe(error)}")
            time.sleep(_RETRY_SECONDS)

    Thread(target=run, daemon=True).start()


def _readable(records: Iterable[Any]) -> Iterator[Feedback | Erasure]:
    for record in records:
        try:
            yield read_record(record.value or b"")
        except UnreadableRecord as problem:
            place = {"partition": record.partition, "offset": record.offset}
            log.error("A feedback record was passed over", problem=str(problem), **place)
