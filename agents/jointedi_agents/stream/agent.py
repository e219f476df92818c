"""The agent: take a batch, match, judge, publish, and only then acknowledge."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from jointedi_agents.logs import describe, end_process, log
from jointedi_agents.observe import metrics
from jointedi_agents.observe.probes import HEALTH
from jointedi_agents.settings import BatchSettings
from jointedi_agents.stream.deciding import Decider
from jointedi_agents.stream.faust_overrides import acknowledge
from jointedi_agents.stream.publishing import publish
from jointedi_agents.stream.totals import Totals
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError, Unavailable

# Flags can be a hundred times the size of their posts, and a batch holds all of its own at once.
_BATCH_BYTES = 2**20
# One in each stage.
_BATCHES_AT_ONCE = 3
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2.0
_Result = TypeVar("_Result")


class Agent:
    def __init__(self, decider: Decider, totals: Totals, batch: BatchSettings) -> None:
        self._decider = decider
        self._totals = totals
        self._batch = batch
        self._under_way: set[asyncio.Task[None]] = set()
        # A lock is granted in the order of asking, so no batch overtakes another.
        self._stages: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._pause_seconds = _FIRST_PAUSE_SECONDS

    async def consume(self, stream: Any) -> None:
        bundles = self._batch.batch_records // stream.app.bundle_records
        async with _ending_the_process():
            # `take` acknowledges even a batch that raised.
            async for events in stream.noack_take(bundles, within=self._batch.batch_seconds):
                for part in batches_by_size(events, lambda event: event.message.value.size, _BATCH_BYTES):
                    if len(self._under_way) >= _BATCHES_AT_ONCE:
                        await asyncio.wait(self._under_way, return_when=asyncio.FIRST_COMPLETED)
                    self._under_way.add(task := asyncio.create_task(self.handle(stream, part)))
                    task.add_done_callback(self._under_way.discard)

    async def handle(self, stream: Any, events: list[Any]) -> None:
        records = [record for event in events for record in event.message.value.records]
        async with _ending_the_process():
            async with self._stage("match"):
                batch = await self._patiently(partial(self._decider.match, records))
            async with self._stage("judge"):
                outgoing = await self._patiently(partial(self._decider.decide, batch))
            async with self._stage("publish"):
                await publish(stream.app.producer, outgoing, self._pause)
                await acknowledge(stream, events)
            self._totals.add(batch.outcomes)
        self._pause_seconds = _FIRST_PAUSE_SECONDS
        HEALTH.ready = True

    @asynccontextmanager
    async def _stage(self, name: str) -> AsyncIterator[None]:
        async with self._stages[name]:
            with metrics.STAGE_SECONDS.labels(name).time():
                yield
            HEALTH.beat()

    async def _patiently(self, work: Callable[[], _Result]) -> _Result:
        while True:
            try:
                return await asyncio.to_thread(work)
            except Unavailable as error:
                await self._pause(str(error))

    async def _pause(self, cause: str) -> None:
        log.warning("Holding the batch, and trying again", cause=cause)
        metrics.RETRIES.inc()
        HEALTH.beat()
        HEALTH.ready = False
        await asyncio.sleep(self._pause_seconds)
        self._pause_seconds = min(2 * self._pause_seconds, _LONGEST_PAUSE_SECONDS)


@asynccontextmanager
async def _ending_the_process() -> AsyncIterator[None]:
    """Faust would restart the agent, and leave its batch unjudged."""
    try:
        yield
    except JointEDIError as error:
        end_process(str(error))
    except Exception as error:
        end_process(f"Unexpected {describe(error)}")
