"""A forwarder with no broker and no receiver."""

from threading import Event

from jointedi_agents.forward.forwarder import Forwarder
from jointedi_agents.forward.settings import ForwardSettings


class ListeningSink:
    def __init__(self, *, takes_withdrawals=True):
        self.takes_withdrawals = takes_withdrawals
        self.notices = []
        self.failure = lambda notice: None

    def send(self, notice):
        if failure := self.failure(notice):
            raise failure
        self.notices.append(notice)

    @property
    def told(self):
        return [(notice.kind, notice.flag.term) for notice in self.notices]


def forward(sink, ledger, records, stopping=None, **settings):
    """Each time with a new forwarder, as after a restart."""
    forwarder = Forwarder(sink, ledger, ForwardSettings(sink="webhook", **settings), stopping or Event())
    forwarder.take(records)
    forwarder.deliver()
