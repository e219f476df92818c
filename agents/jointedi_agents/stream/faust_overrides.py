"""Everything that depends on Faust's private methods. tests/agents/test_faust_overrides.py fails when they change."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import faust
from aiokafka.errors import KafkaError, TopicAuthorizationFailedError
from aiokafka.structs import OffsetAndMetadata, TopicPartition
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from jointedi_agents.judging.processor_time import charge_to
from jointedi_agents.kafka.reading import value_size
from jointedi_agents.kafka.rights import NoRight
from jointedi_agents.service.logs import end_process, log
from jointedi_core.batches import batches_by_size

# The stage that the event loop's time, and the fetching thread's, is charged to.
KAFKA_AND_FAUST = "kafka_and_faust"
# Fetching waits while this much is fetched and not yet judged.
_HELD_BYTES = 64 * 2**20
# What a record takes in memory besides its value.
_BYTES_PER_RECORD = 600
_BUNDLE_BYTES = 100_000
# With no answer to a fetch for this long, the agent is cut off and not merely idle.
_IDLE_FETCH_SECONDS = 5
# The broker answers a fetch once it has this much, or after this long. So an agent that keeps up gets its records many
# at a time, and fresh. The wait must be short: while a busy partition's records wait their turn, aiokafka fetches only
# the idle partitions, and asks that broker nothing more until it answers.
_FETCH_BYTES, _FETCH_WAIT_MS = 2**16, 20
# Under the 30 s that Kubernetes allows between SIGTERM and SIGKILL.
_DRAIN_SECONDS = 20


class Bundle(bytes):
    """Records of one partition, as the value of one Faust message. Faust's cost is per message, and high."""

    # Empty once the bundle is finished, so that one whose commit waits behind a heavy record holds no memory.
    records: list[Any]
    size: int
    first_offset: int
    last_offset: int
    uncommitted: "Uncommitted"

    @classmethod
    def of(cls, records: list[Any]) -> Self:
        bundle = cls(b"bundle")
        bundle.records, bundle.size = records, sum(map(value_size, records))
        bundle.first_offset, bundle.last_offset = records[0].offset, records[-1].offset
        return bundle

    @classmethod
    def all_of(cls, records: list[Any], most_records: int) -> Iterator[Self]:
        for start in range(0, len(records), most_records):
            if (bundle := cls.of(records[start : start + most_records])).size <= _BUNDLE_BYTES:
                yield bundle
            else:
                yield from map(cls.of, batches_by_size(bundle.records, value_size, _BUNDLE_BYTES))

    @property
    def held_bytes(self) -> int:
        return self.size + _BYTES_PER_RECORD * len(self.records) if self.records else 0

    def finish(self) -> None:
        self.uncommitted.bytes -= self.held_bytes
        self.records = []


async def acknowledge(stream: Any, event: Any) -> None:
    event.message.value.finish()
    await stream.ack(event)


def is_given_up(event: Any) -> bool:
    """Whether its partition is about to be read again from its last commit, by this agent or another."""
    return bool(event.message.value.uncommitted.is_closing)


async def abandon(stream: Any, event: Any) -> None:
    """Faust stops waiting for it. It stays unfinished, so no commit passes it."""
    await stream.ack(event)


class Uncommitted:
    """The bundles of one partition that were fetched and are not yet committed.

    Faust commits runs of consecutive offsets, and so crawls where transactions or compaction leave
    gaps. Committing past the highest acknowledgement would skip whatever Faust dropped on the way.
    """

    def __init__(self) -> None:
        self._bundles: deque[Bundle] = deque()
        # Held by the bundles that are not yet finished.
        self.bytes = 0
        self.is_closing = False

    @property
    def first(self) -> int | None:
        return self._bundles[0].first_offset if self._bundles else None

    def fetched(self, bundle: Bundle) -> None:
        bundle.uncommitted = self
        self._bundles.append(bundle)
        self.bytes += bundle.held_bytes

    def settle(self) -> int | None:
        """The offset to commit, if it has moved."""
        reached = None
        while self._bundles and not self._bundles[0].records:
            reached = self._bundles.popleft().last_offset + 1
        return reached


class ConsumerThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # Faust has no setting for this, and an aborted post was never posted.
        consumer._isolation_level = "read_committed"
        consumer._fetch_min_bytes, consumer._fetch_max_wait_ms = _FETCH_BYTES, _FETCH_WAIT_MS
        return consumer

    async def _fetch_records(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return await super()._fetch_records(*args, **kwargs)
        finally:
            charge_to(KAFKA_AND_FAUST)

    @faust.Service.task
    async def _heed_group_errors(self) -> None:
        """aiokafka stops its heartbeats until someone collects such an error, which Faust never does."""
        while not self.should_stop:
            await self.sleep(1)
            try:
                if coordinator := self._consumer and self._consumer._coordinator:
                    coordinator.check_errors()
            except KafkaError as error:
                if not (error.retriable or self.app.should_stop):
                    end_process(f"Kafka refuses the group ({type(error).__name__}); run `jointedi doctor`.")

    def hears_from(self, tp: TP) -> bool:
        """Whether the broker has lately answered a fetch of the partition, if only to say that it has nothing."""
        consumer, partition = self._ensure_consumer(), TopicPartition(*tp)
        assignment = (subscription := consumer._subscription.subscription) and subscription.assignment
        state = assignment and assignment.state_value(partition)
        answered_at = ((state and state.timestamp) or 0) / 1000
        # In a backlog, an answer may wait long for its turn, and nothing more is asked meanwhile.
        return partition in consumer._fetcher._records or time.time() - answered_at < _IDLE_FETCH_SECONDS

    async def _commit(self, offsets: Mapping[TP, int]) -> bool:
        """A failed commit is only logged, since at worst it repeats flags. Faust would end the process."""
        assigned = self.assignment()
        due = {TopicPartition(*tp): OffsetAndMetadata(offset, "") for tp, offset in offsets.items() if tp in assigned}
        try:
            await self._ensure_consumer().commit(due)
        except KafkaError as error:
            log.warning("A commit failed; some posts may be judged twice", cause=type(error).__name__)
            return False
        return True


class Consumer(driver.Consumer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._uncommitted: defaultdict[TP, Uncommitted] = defaultdict(Uncommitted)
        self._last_fetch = 0.0
        super().__init__(*args, **kwargs)

    @property
    def is_idle(self) -> bool:
        """Whether the agent has nothing to do, as opposed to being stuck."""
        fetching = time.monotonic() - self._last_fetch < _IDLE_FETCH_SECONDS
        return not self.assignment() or (fetching and not any(each.bytes for each in self._uncommitted.values()))

    @property
    def is_cut_off(self) -> bool:
        """Whether some partition has no records in hand, and its broker has not lately answered a fetch."""
        return not all(self._uncommitted[tp].bytes or self._thread.hears_from(tp) for tp in self.assignment())

    async def wait_empty(self) -> None:
        """Faust calls it before a rebalance and before it stops. What is then unfinished will be fetched again."""
        for uncommitted in self._uncommitted.values():
            uncommitted.is_closing = True
        await super().wait_empty()

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> Any:
        if sum(each.bytes for each in self._uncommitted.values()) > _HELD_BYTES:
            await asyncio.sleep(0.05)
            return {}
        try:
            fetched = await super()._getmany(active_partitions, timeout)
        except TopicAuthorizationFailedError:
            end_process(str(NoRight("READ", f"the topic {', '.join({tp.topic for tp in self.assignment()})}")))
        self._last_fetch = time.monotonic()
        carriers: dict[Any, list[Any]] = {}
        for partition, records in fetched.items():
            tp = TP(*partition)
            if records and records[0].offset < max(self._read_offset[tp] or 0, self._committed_offset[tp] or 0):
                # The log was truncated or made anew. Faust would silently drop all below its old place.
                log.warning("A partition's offsets went back", partition=tp.partition, offset=records[0].offset)
                self._forget(tp)
            for bundle in Bundle.all_of(records, self.app.bundle_records):
                self._uncommitted[tp].fetched(bundle)
                carriers.setdefault(partition, []).append(replace(bundle.records[-1], key=None, value=bundle))
        return carriers

    def on_buffer_full(self, tp: TP) -> None:
        """Faust would pause the partition, and sleep for a second. The full queue holds the fetcher back anyway."""

    def on_buffer_drop(self, tp: TP) -> None:
        """Nothing was paused."""

    def _new_offset(self, tp: TP) -> int | None:
        self._acked[tp].clear()
        self._acked_index[tp].clear()
        return self._uncommitted[tp].settle()

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """`Uncommitted` has no use for gaps."""

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        # Faust leaves the flow on for an agent that had no partition, and would race its own seek.
        self.stop_flow()
        # It also forgets its acknowledgements first and commits after.
        await self.commit()
        await super().on_partitions_revoked(revoked)
        for tp in revoked:
            self._forget(TP(*tp))

    def _forget(self, tp: TP) -> None:
        for by_partition in (self._uncommitted, self._acked_index, self._read_offset, self._committed_offset):
            by_partition.pop(tp, None)

    async def perform_seek(self) -> None:
        """Rewinds each partition to its first unfinished record.

        Faust drops what it fetches during a rebalance, and by itself rewinds only partitions that have a commit.
        """
        # If this outlasts the request timeout, Faust never resumes. aiokafka finds the commits by itself too.
        with suppress(TimeoutError):
            await asyncio.wait_for(super().perform_seek(), self.app.conf.broker_request_timeout / 2)
        uncommitted, self._uncommitted = self._uncommitted, defaultdict(Uncommitted)
        for tp in self.assignment():
            if (first := uncommitted[tp].first) is not None:
                await self.seek(tp, min(first, self._committed_offset[tp] or first))


class Transport(driver.Transport):
    Consumer = Consumer


class App(faust.App):
    bundle_records = 1

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self, loop=self.loop)


class Worker(faust.Worker):
    """Calls `give_up` if a stop takes too long. Faust would wait for ever for an absent model or broker."""

    def __init__(self, app: App, give_up: Callable[[str], object], **options: Any) -> None:
        super().__init__(app, **options)
        self._give_up = give_up
        # It writes terminal codes into the log.
        self.spinner = None

    def _flag_as_shutdown_by_signal(self) -> None:
        super()._flag_as_shutdown_by_signal()
        self.loop.call_later(_DRAIN_SECONDS, self._give_up, f"Could not drain in {_DRAIN_SECONDS} s")
