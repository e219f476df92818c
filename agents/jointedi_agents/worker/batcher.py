"""Filling the model's batches across callers."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from jointedi_agents.service import metrics
from jointedi_agents.service.probes import HEALTH
from jointedi_core.errors import ScorerUnavailable
from jointedi_core.limits import WORKER_QUEUE_CANDIDATES
from jointedi_core.scorer import Candidate, Judgement, Scorer

# About right for English and Chinese alike, so a batch can be sized without tokenising it.
_BYTES_PER_TOKEN = 4


@dataclass(slots=True)
class _Request:
    candidates: list[Candidate]
    tokens: int
    answer: asyncio.Future[list[Judgement]]
    arrived: float = field(default_factory=time.monotonic)


class Batcher:
    """A request goes to an idle model at once. Those that arrive while the model runs form the next batch."""

    def __init__(self, scorer: Scorer, token_budget: int, capacity: int = WORKER_QUEUE_CANDIDATES) -> None:
        self._scorer = scorer
        self._token_budget = token_budget
        self._capacity = capacity
        self._waiting: deque[_Request] = deque()
        self._arrival = asyncio.Event()

    async def score(self, candidates: list[Candidate]) -> list[Judgement]:
        """Raises ScorerUnavailable at once when the queue is full."""
        if len(candidates) + sum(len(request.candidates) for request in self._waiting) > self._capacity:
            raise ScorerUnavailable(f"the queue is at its limit of {self._capacity:,} candidates")
        size = sum(len("".join([*c.meanings, c.before, c.term, c.after]).encode()) for c in candidates)
        request = _Request(candidates, size // _BYTES_PER_TOKEN, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        self._arrival.set()
        return await request.answer

    async def run(self) -> None:
        while True:
            self._arrival.clear()
            if batch := self._next_batch():
                metrics.WORKER_BATCH.observe(sum(len(request.candidates) for request in batch))
                with metrics.WORKER_MODEL_SECONDS.time():
                    await self._answer(batch)
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._arrival.wait(), 1)
            metrics.show_version("model", self._scorer.version)
            HEALTH.beat()

    def _next_batch(self) -> list[_Request]:
        batch: list[_Request] = []
        tokens = 0
        while self._waiting and (not batch or tokens + self._waiting[0].tokens <= self._token_budget):
            request = self._waiting.popleft()
            # Its caller may have gone.
            if not request.answer.done():
                metrics.WORKER_QUEUE_SECONDS.observe(time.monotonic() - request.arrived)
                batch.append(request)
                tokens += request.tokens
        return batch

    async def _answer(self, batch: list[_Request]) -> None:
        candidates = [candidate for request in batch for candidate in request.candidates]
        try:
            judgements = iter(await asyncio.to_thread(self._scorer.score, candidates))
        except Exception as crash:
            if len(batch) > 1:
                # One at a time, so that only the request that causes the crash fails.
                for request in batch:
                    await self._answer([request])
            elif not batch[0].answer.done():
                batch[0].answer.set_exception(crash)
            return
        for request in batch:
            own = [next(judgements) for _ in request.candidates]
            if not request.answer.done():
                request.answer.set_result(own)
