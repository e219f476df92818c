"""Records that are saved in the store, and that Kafka has yet to confirm."""

import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Feedback, VersionedRecord

_AT_ONCE = 1000
_Record = TypeVar("_Record", bound=VersionedRecord)


class Unsent(Generic[_Record]):
    """`waiting` selects each one's `number`, `record` and `queued_at`. `confirm` marks those up to a number as sent."""

    def __init__(self, database: Database, kind: type[_Record], *, waiting: str, confirm: str) -> None:
        self._database = database
        self._kind = kind
        self._waiting = waiting
        self._confirm = confirm

    def send_some(self, publish: Callable[[list[_Record]], object]) -> bool:
        """`publish` blocks until the topic has them. If it raises, they stay. False if there was nothing to send."""
        sql = f"SELECT number, record FROM ({self._waiting}) ORDER BY number LIMIT ?"
        if rows := self._database.query(sql, _AT_ONCE):
            publish([self._kind.model_validate_json(record) for _, record in rows])
            self._database.query(self._confirm, rows[-1][0])
        return bool(rows)

    def backlog(self) -> tuple[int, float]:
        """How many wait, and for how many seconds the oldest has."""
        ((count, oldest),) = self._database.query(f"SELECT count(*), min(queued_at) FROM ({self._waiting})")
        return count, time.time() - oldest if count else 0


class Outbox(Unsent[Feedback]):
    """Of verdicts. It points into the history, so what is erased before it is sent is never sent."""

    def __init__(self, database: Database) -> None:
        waiting = "SELECT number, record, queued_at FROM outbox CROSS JOIN history USING (serial)"
        super().__init__(database, Feedback, waiting=waiting, confirm="DELETE FROM outbox WHERE number <= ?")

    def put(self, serials: Iterable[int]) -> None:
        """Call it in the transaction that wrote those verdicts."""
        for serial in serials:
            self._database.query("INSERT INTO outbox VALUES (NULL, ?, ?)", serial, time.time())
