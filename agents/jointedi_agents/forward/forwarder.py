"""Records in, notices out, with no word of Kafka."""

import time
from collections.abc import Iterable
from threading import Event
from typing import TypeGuard

from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.forward.sink import DoubtfulFailure, Notice, Refused, Sink
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import FORWARDED
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import wait_out
from jointedi_core.errors import Unavailable
from jointedi_core.feedback.records import Erasure
from jointedi_core.flag import Flag
from jointedi_core.records import Record
from jointedi_core.retraction import Retraction

# After that, a notice that keeps failing is set aside, lest it hold up all the others for ever.
DOUBT_SECONDS = 600


class Forwarder:
    """One thread may take records while another delivers, one notice at a time and the most urgent first."""

    def __init__(self, sink: Sink, ledger: NoticeLedger, settings: ForwardSettings, stopping: Event) -> None:
        self._sink, self._ledger, self._settings, self._stopping = sink, ledger, settings, stopping
        self._counters = {each: FORWARDED.labels(settings.name, each) for each in ("delivered", "refused")}
        # By post, when its notice first failed in a way that may be its own fault.
        self._doubted: dict[str, float] = {}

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

        def attempt() -> bool:
            # Chosen anew for each attempt, since one may have been erased, or a more urgent one have come.
            if notice := self._ledger.begin_next(time.time() - settling_seconds, self._doubted):
                self._send(notice)
            return bool(notice)

        def has_alarm_to_try() -> bool:
            # Where it is the receiver that is away, another notice would fare no better.
            return bool(self._doubted) and self._ledger.has_undoubted_alarm(self._doubted)

        while wait_out(attempt, self._stopping, has_alarm_to_try):
            HEALTH.beat()

    def _wants(self, record: Record) -> TypeGuard[Flag | Retraction]:
        if isinstance(record, Flag):
            return record.type == "flag" and (record.rank >= self._settings.min_priority or record.is_at_risk)
        return isinstance(record, Retraction)

    def _send(self, notice: Notice) -> None:
        try:
            if notice.kind == "raised" or self._sink.takes_withdrawals:
                self._send_unless_long_doubted(notice)
                self._counters["delivered"].inc()
        except Refused as refusal:
            self._ledger.mark_refused(notice, f"{refusal} {refusal.answer}".strip())
            self._counters["refused"].inc()
            log.warning("Set aside; see `jointedi refused list`", flag_id=notice.flag.flag_id, cause=str(refusal))
        else:
            self._ledger.mark_delivered(notice)
        self._doubted.pop(notice.flag.post_id, None)

    def _send_unless_long_doubted(self, notice: Notice) -> None:
        try:
            self._sink.send(notice)
        except DoubtfulFailure as failure:
            if time.monotonic() - self._doubted.setdefault(notice.flag.post_id, time.monotonic()) < DOUBT_SECONDS:
                raise
            # The next gets as long, so that a receiver's outage sets few aside.
            self._doubted.clear()
            raise Refused(f"For {DOUBT_SECONDS // 60} minutes: {failure}") from None
        except Unavailable:
            self._doubted.clear()
            raise
