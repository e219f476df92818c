"""The agent: take a batch, match, judge, publish, and only then acknowledge."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

from jointedi_agents.kafka.reading import Incoming, value_size
from jointedi_agents.service import metrics
from jointedi_agents.service.logs import describe, end_process
from jointedi_agents.service.probes import HEALTH, STALL_SECONDS
from jointedi_agents.service.retrying import patiently
from jointedi_agents.stream.faust_overrides import abandon, acknowledge, is_given_up
from jointedi_agents.stream.judging import Batch, BatchJudge
from jointedi_agents.stream.publishing import Publisher
from jointedi_agents.stream.settings import BatchSettings
from jointedi_agents.stream.totals import Totals
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError

_BATCH_BYTES = 2**20
# However densely these are packed with terms, they make only some thousands of candidates.
_HEAVY_BATCH_BYTES = 2**15
# An agent that keeps up gets one small bundle for each of its partitions at a time.
_BUNDLES_TAKEN = 120
# Mostly one is matched, two are judged and one is published. Behind a slow model, all are judged.
_BATCHES_AT_ONCE = 4


class _GivenUp(JointEDIError):
    """A heavy record is left to whoever reads its partition next."""


class Agent:
    """Heavy records go through a second lane, beside the first, so that a wave of them holds up no ordinary post."""

    def __init__(self, judge: BatchJudge, publisher: Publisher, totals: Totals, batch: BatchSettings) -> None:
        self._judge = judge
        self._publisher = publisher
        self._totals = totals
        self._batch = batch
        self._under_way: set[asyncio.Task[None]] = set()
        self._heavy_under_way: set[asyncio.Task[None]] = set()
        # A lock is granted in the order of asking, so within a lane no batch overtakes another.
        self._turns: defaultdict[tuple[str, bool], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._heavy_lane = asyncio.Lock()

    async def consume(self, stream: Any) -> None:
        def share_of_a_batch(event: Any) -> float:
            bundle = event.message.value
            return max(bundle.size / _BATCH_BYTES, len(bundle.records) / self._batch.batch_records)

        async with _ending_the_process():
            # `take` acknowledges even a batch that raised.
            async for events in stream.noack_take(_BUNDLES_TAKEN, within=self._batch.batch_seconds):
                for part in batches_by_size(events, share_of_a_batch, 1):
                    await self._begin(stream, part)

    async def _begin(self, stream: Any, events: list[Any]) -> None:
        """Returns once there is room for another batch. A rebalance or a stop waits only for those begun."""
        if all(map(is_given_up, events)):
            for event in events:
                await abandon(stream, event)
            return
        _start(self.handle(stream, events), self._under_way)
        if len(self._under_way) >= _BATCHES_AT_ONCE:
            await asyncio.wait(self._under_way, return_when=asyncio.FIRST_COMPLETED)

    async def handle(self, stream: Any, events: list[Any]) -> None:
        records = [record for event in events for record in event.message.value.records]
        async with _ending_the_process():
            heavy = set(map(id, await self._pass(stream, records, heavy_lane=False)))
            for event in events:
                if heavy and (own := [record for record in event.message.value.records if id(record) in heavy]):
                    _start(self._handle_heavy(stream, event, own), self._heavy_under_way)
                else:
                    await acknowledge(stream, event)

    async def _handle_heavy(self, stream: Any, event: Any, records: list[Incoming]) -> None:
        def stop_if_given_up() -> None:
            # Minutes of work may be waiting here, and neither a rebalance nor SIGTERM can wait that long.
            if is_given_up(event):
                raise _GivenUp

        async with _ending_the_process(), self._heavy_lane:
            try:
                for part in batches_by_size(records, value_size, _HEAVY_BATCH_BYTES):
                    stop_if_given_up()
                    await self._pass(stream, part, heavy_lane=True, between_slices=stop_if_given_up)
            except _GivenUp:
                await abandon(stream, event)
            else:
                await acknowledge(stream, event)

    async def _pass(
        self,
        stream: Any,
        records: Sequence[Incoming],
        *,
        heavy_lane: bool,
        between_slices: Callable[[], None] = lambda: None,
    ) -> list[Incoming]:
        """Returns the records that were too heavy for the lane, once Kafka has confirmed the effects of the rest."""
        judge = self._judge
        async with self._turns["match", heavy_lane]:
            with _stage("match"):
                batch = await patiently(asyncio.to_thread, partial(judge.match, records, heavy_too=heavy_lane))
        # Batches are judged side by side, so that the network has one to run while Python works on another.
        judged = asyncio.create_task(self._judged(batch, between_slices))
        # Nothing may be awaited between the two turns: a batch would lose its place.
        async with self._turns["publish", heavy_lane]:
            await judged
            with _stage("publish"):
                await self._publisher.publish(stream.app.producer, judge.deliveries(batch))
        self._totals.add(batch)
        return batch.heavy

    async def _judged(self, batch: Batch, between_slices: Callable[[], None]) -> None:
        with _stage("judge") as note_progress:

            def before_slice() -> None:
                note_progress()
                between_slices()

            await patiently(asyncio.to_thread, self._judge.judge, batch, before_slice)


@contextmanager
def _stage(name: str) -> Iterator[Callable[[], None]]:
    """Long work must call what this yields, or it counts as stuck."""
    # Each batch has its own deadline, so progress in one hides no stall in another.
    work = object()

    def note_progress() -> None:
        HEALTH.expect(work, within=STALL_SECONDS)
        HEALTH.beat()

    note_progress()
    try:
        with metrics.STAGE_SECONDS.labels(name).time():
            yield note_progress
    finally:
        HEALTH.stop_expecting(work)


def _start(work: Coroutine[None, None, None], tasks: set[asyncio.Task[None]]) -> None:
    tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(tasks.discard)


@asynccontextmanager
async def _ending_the_process() -> AsyncIterator[None]:
    """Any error ends the process. Faust would only restart the agent, and its batch would be lost."""
    try:
        yield
    except JointEDIError as error:
        end_process(str(error))
    except Exception as error:
        end_process(f"Unexpected {describe(error)}")
