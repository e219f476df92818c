"""Which decisions a receiver has yet to get, which it has, and which it refused."""

import time
from collections.abc import Iterable
from pathlib import Path

from jointedi_core.feedback.database import Database
from jointedi_core.feedback.erasures import Erasures
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure

FORMAT_VERSION = 1
_MIGRATIONS = Path(__file__).with_name("migrations")
_CLOSE = "UPDATE decisions SET state = 'done', record = NULL, refusal = NULL"


class DecisionLedger:
    """A SQLite file that threads may share. Each method commits before it returns, and may raise JointEDIError."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS, FORMAT_VERSION)
        self._erasures = Erasures(self._database)

    def take(self, decisions: Iterable[PostDecision]) -> None:
        """Taking one again changes nothing."""
        sql = "INSERT OR IGNORE INTO decisions (id, state, noted_at, record) VALUES (?, 'due', ?, ?)"
        with self._database.transaction():
            for decision in decisions:
                if not self._erasures.cover(decision):
                    self._database.query(sql, decision.id, time.time(), decision.model_dump_json())

    def next_due(self) -> PostDecision | None:
        """People at risk first, and then the oldest. Those of one post keep their order."""
        record = self._database.value(
            """SELECT record FROM decisions AS this WHERE state = 'due' AND NOT EXISTS (
                SELECT 1 FROM decisions INDEXED BY decisions_by_post
                WHERE post_id = this.post_id AND state = 'due' AND number < this.number
            ) ORDER BY at_risk DESC, number LIMIT 1"""
        )
        return PostDecision.model_validate_json(record) if record else None

    def mark_delivered(self, decision: PostDecision) -> None:
        """The post's earlier ones go too, or a refused removal could be replayed after its undo."""
        sql = f"{_CLOSE} WHERE post_id = ? AND number <= (SELECT number FROM decisions WHERE id = ?)"
        self._database.query(sql, decision.post_id, decision.id)

    def mark_refused(self, decision: PostDecision, refusal: str) -> None:
        sql = "UPDATE decisions SET state = 'refused', refusal = ? WHERE id = ? AND state = 'due'"
        self._database.query(sql, refusal, decision.id)

    def refused(self) -> list[tuple[PostDecision, str]]:
        rows = self._database.query("SELECT record, refusal FROM decisions WHERE state = 'refused' ORDER BY number")
        return [(PostDecision.model_validate_json(record), refusal) for record, refusal in rows]

    def count_refused(self) -> int:
        return int(self._database.value("SELECT count(*) FROM decisions WHERE state = 'refused'"))

    def make_refused_due(self) -> int:
        sql = "UPDATE decisions SET state = 'due', refusal = NULL WHERE state = 'refused' RETURNING 1"
        return len(self._database.query(sql))

    def discard_refused(self) -> int:
        return len(self._database.query(f"{_CLOSE} WHERE state = 'refused' RETURNING 1"))

    def due_since(self) -> float | None:
        return self._database.value("SELECT min(noted_at) FROM decisions WHERE state = 'due'")

    def erase(self, erasures: Iterable[Erasure]) -> None:
        """The ids stay in the files until `drop_old_pages`."""
        with self._database.transaction():
            if erasures := list(erasures):
                for erasure in erasures:
                    self._erasures.add(erasure)
                self._close_erased()

    def erase_as_in(self, store_path: Path) -> None:
        with self._database.transaction():
            if self._erasures.copy_from(store_path):
                self._close_erased()

    def forget_old(self, keep_days: float) -> None:
        sql = "DELETE FROM decisions WHERE state IN ('done', 'refused') AND noted_at < ?"
        self._database.query(sql, time.time() - keep_days * 86_400)

    def drop_old_pages(self, patience_seconds: float = 30) -> bool:
        return self._database.drop_old_pages(patience_seconds)

    def _close_erased(self) -> None:
        for record in self._database.column("SELECT record FROM decisions WHERE post_id IS NOT NULL"):
            if self._erasures.cover(decision := PostDecision.model_validate_json(record)):
                self._database.query(f"{_CLOSE} WHERE id = ?", decision.id)
