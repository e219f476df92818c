"""Reading assigned partitions from a moment, and up to an end."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jointedi_core.errors import JointEDIError

# Given a step's name, how many records it has done, and how many it has in all.
Progress = Callable[[str, int, int], object]
_POLL_MS = 200
_SILENCE_SECONDS = 60


def poll(consumer: Any) -> Iterator[Any]:
    for records in consumer.poll(_POLL_MS).values():
        yield from records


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


def until_end(consumer: Any) -> Iterator[Any]:
    """As `records_up_to`, for the assigned partitions and where each ends now."""
    yield from records_up_to(consumer.end_offsets(list(consumer.assignment())), consumer, "", lambda *_: None)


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
    consumer.resume(*ends)
    progress(step, total, total)
