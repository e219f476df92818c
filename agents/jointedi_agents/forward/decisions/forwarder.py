"""Decisions from the ledger to the receiver, with no word of Kafka."""

import time
from threading import Event
from typing import Protocol, runtime_checkable

from jointedi_agents.forward.decisions.ledger import DecisionLedger
from jointedi_agents.forward.forwarder import DOUBT_SECONDS
from jointedi_agents.forward.sink import DoubtfulFailure, Refused, Sink
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import FORWARDED
from jointedi_agents.service.retrying import wait_out
from jointedi_core.errors import Unavailable
from jointedi_core.feedback.post_decision import PostDecision


@runtime_checkable
class DecisionSink(Sink, Protocol):
    def send_decision(self, decision: PostDecision) -> None:
        """As `send`."""


class DecisionForwarder:
    def __init__(self, sink: DecisionSink, ledger: DecisionLedger, name: str, stopping: Event) -> None:
        self._sink, self._ledger, self._name, self._stopping = sink, ledger, name, stopping
        # Since when, by id.
        self._doubted: dict[str, float] = {}

    def deliver(self) -> None:
        """As `Forwarder.deliver`."""
        while wait_out(self._send_next, self._stopping, lambda: False):
            self._doubted.clear()

    def _send_next(self) -> bool:
        # Chosen anew for each attempt, since it may have been erased.
        if not (decision := self._ledger.next_due()):
            return False
        try:
            self._sink.send_decision(decision)
        except DoubtfulFailure as failure:
            if time.monotonic() - self._doubted.setdefault(decision.id, time.monotonic()) < DOUBT_SECONDS:
                raise
            self._set_aside(decision, Refused(f"For {DOUBT_SECONDS // 60} minutes: {failure}"))
        except Unavailable:
            self._doubted.clear()
            raise
        except Refused as refusal:
            self._set_aside(decision, refusal)
        else:
            self._ledger.mark_delivered(decision)
            FORWARDED.labels(self._name, "delivered").inc()
        return True

    def _set_aside(self, decision: PostDecision, refusal: Refused) -> None:
        self._ledger.mark_refused(decision, f"{refusal} {refusal.answer}".strip())
        FORWARDED.labels(self._name, "refused").inc()
        log.warning("Set aside; see `jointedi refused list`", decision=decision.id, cause=str(refusal))
