"""Records in, notices out. It needs no broker."""

import time
from collections.abc import Iterable
from threading import Event
from typing import TypeGuard

from jointedi_agents.forward.attempts import Attempts
from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.forward.sink import Notice, Sink
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import wait_out
from jointedi_core.feedback.records import Erasure
from jointedi_core.flag import Flag
from jointedi_core.records import Record
from jointedi_core.retraction import Retraction


class Forwarder:
    """One thread may take records while another delivers, one notice at a time and the most urgent first."""

    def __init__(self, sink: Sink, ledger: NoticeLedger, settings: ForwardSettings, stopping: Event) -> None:
        self._sink, self._ledger, self._settings, self._stopping = sink, ledger, settings, stopping
        # Keyed by post.
        self._attempts = Attempts(settings.name)

    def take(self, records: Iterable[Record]) -> None:
        """Returns once the ledger has them, and its files no longer have what they erase."""
        records = list(records)
        if erasures := [record for record in records if isinstance(record, Erasure)]:
            self._ledger.erase(erasures)
            self._ledger.drop_old_pages(patience_seconds=1)
        if wanted := [record for record in records if self._wants(record)]:
            self._ledger.take(wanted)

    def deliver(self, settling_seconds: float = 0) -> None:
        """Returns once every notice that has been due for that long is delivered or set aside.

        It blocks while the receiver is away. Raises Stopped once `stopping` is set, and JointEDIError if the settings
        are wrong. What was not delivered is then still due.
        """
        doubted = self._attempts.doubted

        def attempt() -> bool:
            # Chosen anew for each attempt, since one may have been erased, or a more urgent one have come.
            if notice := self._ledger.begin_next(time.time() - settling_seconds, doubted):
                self._send(notice)
            return bool(notice)

        def has_another_to_try() -> bool:
            # With nothing doubted, the receiver itself is away, and another notice would fare no better.
            return bool(doubted) and self._ledger.has_undoubted_at_risk(doubted)

        while wait_out(attempt, self._stopping, has_another_to_try):
            HEALTH.beat()

    def _wants(self, record: Record) -> TypeGuard[Flag | Retraction]:
        if isinstance(record, Flag):
            return record.type == "flag" and (record.rank >= self._settings.min_priority or record.is_at_risk)
        return isinstance(record, Retraction)

    def _send(self, notice: Notice) -> None:
        flag, refusal = notice.flag, None
        if notice.kind == "raised" or self._sink.takes_withdrawals:
            refusal = self._attempts.make(flag.post_id, lambda: self._sink.send(notice), flag_id=flag.flag_id)
        else:
            self._attempts.forget(flag.post_id)
        if refusal is None:
            self._ledger.mark_delivered(notice)
        else:
            self._ledger.mark_refused(notice, refusal)
