"""Threads with a short queue before them."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from jointedi_agents.service.probes import HEALTH
from jointedi_core.errors import Unavailable

_Result = TypeVar("_Result")


class Lane:
    """For one event loop."""

    def __init__(self, name: str, threads: int, places: int) -> None:
        self._name = name
        self._threads = ThreadPoolExecutor(threads)
        self._places = places
        self.taken = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Raises Unavailable at once when all are taken."""
        if self.taken >= self._places:
            raise Unavailable(f"the server is at its limit of {self._places} {self._name} requests at once")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def run(self, work: Callable[[bytes], _Result], body: bytes) -> _Result:
        """Work that has not begun when its caller leaves is dropped."""
        job = self._threads.submit(work, body)
        job.add_done_callback(_note_progress)
        try:
            return await asyncio.wrap_future(job)
        finally:
            # Breaks the cycle of job, exception and this frame, which would keep a refused request's memory in use.
            del job


def _note_progress(job: Future[Any]) -> None:
    """A cancelled job never ran, so it is no sign that the threads still work."""
    if not job.cancelled():
        HEALTH.beat()
