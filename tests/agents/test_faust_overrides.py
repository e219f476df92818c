import hashlib
import inspect
from types import SimpleNamespace

import faust
from aiokafka import AIOKafkaConsumer
from faust.transport.consumer import Consumer
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread
from faust.transport.drivers.aiokafka import Consumer as DriverConsumer

from jointedi_agents.stream.faust_overrides import Bundle, Uncommitted

# What is overridden, and the code whose use of it the overrides rely on.
RELIED_ON = {
    Consumer: "_new_offset _add_gap ack getmany perform_seek on_partitions_revoked _drain_messages _commit_offsets"
    " on_buffer_full on_buffer_drop wait_empty",
    DriverConsumer: "_new_consumer_thread _getmany _to_message",
    AIOKafkaConsumerThread: "_create_worker_consumer _commit _fetch_records",
    faust.App: "_new_transport _on_partitions_revoked _stop_consumer",
    faust.Worker: "_flag_as_shutdown_by_signal _on_sigterm",
    faust.Stream: "noack_take",
}


def test_faust_is_as_it_was_when_the_overrides_were_written():
    source = "".join(
        inspect.getsource(getattr(owner, name)) for owner in RELIED_ON for name in RELIED_ON[owner].split()
    )
    digest = hashlib.sha256(source.encode()).hexdigest()[:16]
    assert digest == "04219cbda163a004", "read Faust's changes against faust_overrides.py, and run `make faults`"


def test_aiokafka_starts_from_the_attributes_that_are_set_on_it():
    source = inspect.getsource(AIOKafkaConsumer.start)
    assert "fetch_max_wait_ms=self._fetch_max_wait_ms" in source
    assert "fetch_min_bytes=self._fetch_min_bytes" in source
    assert "isolation_level=self._isolation_level" in source


def test_a_bundle_is_bounded_in_records_and_in_bytes():
    sizes = [1] * 5 + [60_000] * 3 + [1]
    records = [SimpleNamespace(offset=offset, value=b"x" * size) for offset, size in enumerate(sizes)]
    spans = [(bundle.first_offset, bundle.last_offset) for bundle in Bundle.all_of(records, 4)]
    assert spans == [(0, 3), (4, 6), (7, 7), (8, 8)]


def test_commits_cross_gaps_but_never_a_record_that_is_not_acknowledged():
    uncommitted = Uncommitted()
    bundles = [
        Bundle.of([SimpleNamespace(offset=offset, value=b"x") for offset in offsets])
        for offsets in ([3], [4, 90], [91], [200, 500])
    ]
    for bundle in bundles:
        uncommitted.fetched(bundle)
    bundles[1].finish()
    bundles[3].finish()
    assert (uncommitted.settle(), uncommitted.first) == (None, 3)
    bundles[0].finish()
    assert (uncommitted.settle(), uncommitted.first) == (91, 91)
    bundles[2].finish()
    assert (uncommitted.settle(), uncommitted.first, uncommitted.bytes) == (501, None, 0)
