"""Counting processor time by stage. Each thread has its own clock, so waiting for a lock or a core costs nothing."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jointedi_agents.service.metrics import PROCESSOR_SECONDS


class _Account(threading.local):
    stage = ""
    since = 0.0


_account = _Account()


def charge_to(stage: str) -> None:
    """Settles this thread's time so far, and charges what follows to `stage`, or with "" to none."""
    now = time.thread_time()
    if _account.stage:
        PROCESSOR_SECONDS.labels(_account.stage).inc(now - _account.since)
    _account.stage, _account.since = stage, now


@contextmanager
def charged_to(stage: str) -> Iterator[None]:
    """The stage round it is not charged meanwhile."""
    outer = _account.stage
    charge_to(stage)
    try:
        yield
    finally:
        charge_to(outer)
