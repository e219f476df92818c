"""A forwarder reads ahead of what it has delivered, and commits only that. So a lost ledger loses no notice."""

import time
from collections import deque
from typing import Any

from kafka.errors import KafkaError
from kafka.structs import OffsetAndMetadata

from jointedi_agents.service.logs import log

_COMMIT_MS = 2_000
# Past this, every second mark is dropped, which only makes commits coarser.
_MOST_MARKS = 1_000


class Offsets:
    def __init__(self, consumer: Any) -> None:
        self._consumer = consumer
        self._marks: deque[tuple[float, dict[Any, OffsetAndMetadata]]] = deque()

    def mark(self) -> None:
        """Call it once the ledger has all that the consumer has given. It notes the positions, for `commit`."""
        consumer = self._consumer
        if len(self._marks) >= _MOST_MARKS:
            self._marks = deque(list(self._marks)[1::2])
        reached = {each: OffsetAndMetadata(consumer.position(each), "", -1) for each in consumer.assignment()}
        self._marks.append((time.time(), reached))

    def commit(self, due_since: float | None) -> None:
        """Commits the latest mark from before `due_since`, which is when the oldest notice still due was noted."""
        settled = None
        while self._marks and (due_since is None or self._marks[0][0] < due_since):
            settled = self._marks.popleft()
        if not settled:
            return
        try:
            self._consumer.commit(settled[1], timeout_ms=_COMMIT_MS)
        except KafkaError as error:
            if not error.retriable:
                raise
            log.warning("Kafka did not take a commit; trying again", cause=type(error).__name__)
            self._marks.appendleft(settled)
