"""Several workers as one Scorer."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from jointedi_agents.judging.remote.client import ModelCrash
from jointedi_core.errors import ScorerUnavailable
from jointedi_core.scorer import Candidate, Judgement, Scorer, check_model

_REST_SECONDS = 20
_Answer = TypeVar("_Answer")


class WorkerPool:
    """Each takes an equal share of a batch. The share of one that is away goes to the next."""

    def __init__(self, workers: Sequence[Scorer]) -> None:
        self._workers = workers
        self._resting_until = [0.0] * len(workers)
        self._threads = ThreadPoolExecutor(len(workers))

    @property
    def version(self) -> str:
        return self._ask(0, lambda worker: worker.version)

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        size = -(-len(candidates) // len(self._workers)) or 1

        def share(index: int) -> list[Judgement]:
            return self._ask(index, partial(_score, candidates[index * size : (index + 1) * size]))

        shares = [self._threads.submit(share, start // size) for start in range(0, len(candidates), size)]
        wait(shares)
        return [judgement for answered in shares for judgement in answered.result()]

    def _ask(self, first: int, question: Callable[[Scorer], _Answer]) -> _Answer:
        now, count = time.monotonic(), len(self._workers)
        *earlier, last = sorted(range(count), key=lambda i: (self._resting_until[i] > now, (i - first) % count))
        for index in earlier:
            try:
                return question(self._workers[index])
            except ScorerUnavailable:
                self._resting_until[index] = time.monotonic() + _REST_SECONDS
        return question(self._workers[last])


def _score(candidates: Sequence[Candidate], worker: Scorer) -> list[Judgement]:
    # A frozen worker fails this in seconds, and a request only after a minute.
    _ = worker.version
    try:
        return worker.score(candidates)
    except ModelCrash:
        # One that crashes on anything is away, and no post is to be blamed for it.
        check_model(worker)
        raise
