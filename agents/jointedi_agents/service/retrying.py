"""Waiting out a service that is away."""

import time
from collections.abc import Awaitable, Callable
from threading import Event, Thread
from typing import Any, TypeVar

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
    wait_fixed,
    wait_random,
)

from jointedi_agents.service.logs import describe, end_process, log
from jointedi_agents.service.metrics import RETRIES
from jointedi_agents.service.probes import HEALTH
from jointedi_core.errors import JointEDIError, Unavailable

_RETRY_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 15
_WAKE_EVERY_SECONDS = 0.25
_Result = TypeVar("_Result")


def _cause_of(state: RetryCallState) -> str:
    return str(state.outcome and state.outcome.exception())


def _hold(state: RetryCallState) -> None:
    log.warning("Holding the batch, and trying again", cause=_cause_of(state))
    RETRIES.inc()
    HEALTH.beat()
    HEALTH.expect(state.retry_object, within=0)


async def patiently(work: Callable[..., Awaitable[_Result]], *arguments: Any) -> _Result:
    """Tries again for as long as `work` raises Unavailable. The service is not ready meanwhile."""
    pause = wait_exponential(0.1, max=_RETRY_SECONDS)
    retrying = AsyncRetrying(retry=retry_if_exception_type(Unavailable), wait=pause, before_sleep=_hold)
    try:
        return await retrying(work, *arguments)
    finally:
        HEALTH.stop_expecting(retrying)


class Stopped(Exception):
    """The service was told to stop before the work was done."""


def wait_out(work: Callable[[], _Result], stopping: Event, is_pressing: Callable[[], bool]) -> _Result:
    """As `patiently`, but it blocks, and pauses for longer, since the service is someone else's. Raises Stopped.

    A pause ends early once `is_pressing`.
    """

    def sleep(seconds: float) -> None:
        until = time.monotonic() + seconds
        while not stopping.wait(_WAKE_EVERY_SECONDS) and time.monotonic() < until and not is_pressing():
            pass

    def attempt() -> _Result:
        if stopping.is_set():
            raise Stopped
        return work()

    pause = wait_exponential(0.25, max=_LONGEST_PAUSE_SECONDS) + wait_random(0, 0.25)
    retrying = Retrying(retry=retry_if_exception_type(Unavailable), wait=pause, before_sleep=_hold, sleep=sleep)
    try:
        return retrying(attempt)
    finally:
        HEALTH.stop_expecting(retrying)


def keep_running(follow: Callable[[], None]) -> None:
    """Runs it in a daemon thread, and again after each JointEDIError. Any other exception ends the process."""
    retrying = Retrying(
        retry=retry_if_exception_type(JointEDIError),
        wait=wait_fixed(_RETRY_SECONDS),
        before_sleep=lambda state: log.warning("Reading a topic failed; trying again", cause=_cause_of(state)),
    )

    def run() -> None:
        try:
            retrying(follow)
        except Exception as error:
            end_process(f"Unexpected {describe(error)}")

    Thread(target=run, daemon=True).start()
