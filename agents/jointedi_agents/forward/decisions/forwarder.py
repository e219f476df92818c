"""Decisions from the ledger to the receiver. It needs no broker."""

from threading import Event
from typing import Protocol, runtime_checkable

from jointedi_agents.forward.attempts import Attempts
from jointedi_agents.forward.decisions.ledger import DecisionLedger
from jointedi_agents.forward.sink import Sink
from jointedi_agents.service.retrying import wait_out
from jointedi_core.feedback.post_decision import PostDecision


@runtime_checkable
class DecisionSink(Sink, Protocol):
    def send_decision(self, decision: PostDecision) -> None:
        """As `send`."""


class DecisionForwarder:
    def __init__(self, sink: DecisionSink, ledger: DecisionLedger, name: str, stopping: Event) -> None:
        self._sink, self._ledger, self._stopping = sink, ledger, stopping
        self._attempts = Attempts(name)

    def deliver(self) -> None:
        """As `Forwarder.deliver`."""
        while wait_out(self._send_next, self._stopping, lambda: False):
            pass

    def _send_next(self) -> bool:
        # Chosen anew for each attempt, since it may have been erased.
        if not (decision := self._ledger.next_due()):
            return False
        refusal = self._attempts.make(decision.id, lambda: self._sink.send_decision(decision), decision=decision.id)
        if refusal is None:
            self._ledger.mark_delivered(decision)
        else:
            self._ledger.mark_refused(decision, refusal)
        return True
