"""Sending records and making sure that they arrived."""

import json
from collections import deque
from collections.abc import Iterable
from typing import Any

from jointedi_agents.kafka.connection import producer_client
from jointedi_agents.kafka.topics import require_topic
from jointedi_agents.settings import KafkaSettings
from jointedi_core.inputs.reader import Reading
from jointedi_core.inputs.values import FileRecord

Message = tuple[bytes | None, bytes | None]
# kafka-python buffers without bound, so the sender waits once this much is unconfirmed.
_UNCONFIRMED_BYTES = 2 * 2**20
_BYTES_PER_RECORD = 200


def as_message(record: FileRecord, reading: Reading) -> Message:
    """Keyed so that a post with no id gets the one that `scan` gives it."""
    key = reading.posts[0].id if len(reading.posts) == 1 else str(record.number)
    return key.encode(), json.dumps(record.value, ensure_ascii=False, separators=(",", ":")).encode()


def send_all(kafka: KafkaSettings, topic: str, messages: Iterable[Message]) -> int:
    require_topic(kafka, topic)
    with producer_client(kafka) as producer:
        return send_confirmed(producer, topic, messages)


def send_confirmed(producer: Any, topic: str, messages: Iterable[Message]) -> int:
    unconfirmed: deque[tuple[Any, int]] = deque()
    count = held = 0
    for key, value in messages:
        size = len(value or b"") + _BYTES_PER_RECORD
        unconfirmed.append((producer.send(topic, value, key), size))
        count, held = count + 1, held + size
        while held > _UNCONFIRMED_BYTES:
            future, size = unconfirmed.popleft()
            future.get()
            held -= size
    for future, _ in unconfirmed:
        future.get()
    return count
