"""A forwarder between the flags topics and its sink."""

import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

from filelock import FileLock, Timeout

from jointedi_agents.forward.decisions.forwarder import DecisionForwarder, DecisionSink
from jointedi_agents.forward.decisions.intake import follow_decisions
from jointedi_agents.forward.forwarder import Forwarder
from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.offsets import Offsets
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.forward.sink import Sink
from jointedi_agents.forward.sinks import open_sink
from jointedi_agents.forward.whole_posts import from_topic
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import catch_up, follow_feedback
from jointedi_agents.kafka.following import assign_flag_topics, for_ever
from jointedi_agents.kafka.lag import follow_lag
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import start_new_group_at_end
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import FORWARD_LAG, REFUSED, UNDELIVERED_AT_RISK
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import Stopped
from jointedi_core.errors import JointEDIError, UsageError
from jointedi_core.inputs.reader import PostReader

_FORGET_EVERY_SECONDS = 600
_TIDY_EVERY_SECONDS = 1
# A post's flags may come in two polls, or on two topics. This lets one notice tell of them all.
_SETTLING_SECONDS = 0.25
_IDLE_SECONDS = 0.05
# How long a stop waits for the request that is under way. One that takes longer is sent again at the next start.
_STOPPING_SECONDS = 2


def run_forwarder(
    settings: ForwardSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    agents_group: str,
    reader: PostReader,
    store_path: Path,
    *,
    from_start: bool,
) -> None:
    """Until SIGTERM or SIGINT. An offset is committed only after its notices are delivered or set aside."""
    group = f"{agents_group}.forward.{settings.name}"
    stopping = Event()
    sink = open_sink(settings, kafka, from_topic(kafka, topics.posts_topic, reader))
    decision_sink = _open_decision_sink(settings, kafka) if settings.forward_decisions else None
    with _sole_use_of_ledger(settings) as ledger, consumer_client(kafka, group) as consumer, ExitStack() as beside:
        assign_flag_topics(consumer, kafka, topics)
        if not from_start and all(consumer.committed(each) is None for each in consumer.assignment()):
            for topic in {each.topic for each in consumer.assignment()}:
                start_new_group_at_end(kafka, group, topic)
        forwarder = Forwarder(sink, ledger, settings, stopping)
        # Nothing is sent before every erasure is known.
        if store_path.exists():
            ledger.erase_as_in(store_path)
        catch_up(kafka, topics.feedback_topic, forwarder.take)
        follow_feedback(kafka, topics.feedback_topic, forwarder.take)
        refusal_counts = [ledger.count_refused]
        if decision_sink:
            decisions = follow_decisions(settings, kafka, topics, group, store_path, from_start=from_start)
            refusal_counts.append(decisions.count_refused)
            deliver = DecisionForwarder(decision_sink, decisions, settings.name, stopping).deliver
            beside.enter_context(_delivering(deliver, decision_sink, stopping))
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stopping.set())
        REFUSED.labels(settings.name).set_function(lambda: sum(count() for count in refusal_counts))
        UNDELIVERED_AT_RISK.labels(settings.name).set_function(ledger.seconds_at_risk)
        _report_lag(kafka, group, topics, settings)
        HEALTH.started = True
        log.info("Forwarder ready", sink=settings.sink, min_priority=settings.min_priority, group=group)
        offsets = Offsets(consumer)
        with _delivering(lambda: forwarder.deliver(_SETTLING_SECONDS), sink, stopping):
            polls = for_ever(consumer, kafka, topics.is_flags_topic)
            _take_in(polls, forwarder, ledger, offsets, settings.forward_keep_days, stopping)
        offsets.commit(ledger.due_since())
        ledger.drop_old_pages(patience_seconds=1)


def _open_decision_sink(settings: ForwardSettings, kafka: KafkaSettings) -> DecisionSink:
    """A second connection to the receiver, so that no decision waits behind the flags."""
    if not isinstance(sink := open_sink(settings, kafka), DecisionSink):
        raise UsageError(f"The sink {settings.sink} only reports; give --forward-decisions to a webhook or Osprey.")
    return sink


def _take_in(
    polls: Iterator[list[Any]],
    forwarder: Forwarder,
    ledger: NoticeLedger,
    offsets: Offsets,
    keep_days: float,
    stopping: Event,
) -> None:
    """Reads on however slow the receiver is, so that an urgent flag does not wait in Kafka behind the others."""
    tidy_at = forget_at = 0.0
    for messages in polls:
        HEALTH.beat()
        if messages:
            forwarder.take(record for _, record in our_records(messages))
            offsets.mark()
        if stopping.is_set():
            return
        if time.monotonic() >= forget_at:
            ledger.forget_old(keep_days)
            forget_at = time.monotonic() + _FORGET_EVERY_SECONDS
        if time.monotonic() >= tidy_at:
            offsets.commit(ledger.due_since())
            ledger.drop_old_pages(patience_seconds=0)
            tidy_at = time.monotonic() + _TIDY_EVERY_SECONDS


@contextmanager
def _delivering(deliver_due: Callable[[], None], sink: Sink, stopping: Event) -> Iterator[None]:
    """Delivers in a daemon thread while the block runs. A failure sets `stopping`, and is raised after the block."""
    ended: Future[None] = Future()

    def deliver() -> None:
        try:
            with closing(sink), suppress(Stopped):
                while not stopping.wait(_IDLE_SECONDS):
                    deliver_due()
            ended.set_result(None)
        except Exception as failure:
            ended.set_exception(failure)
        stopping.set()

    Thread(target=deliver, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
    if wait([ended], _STOPPING_SECONDS).done:
        ended.result()


@contextmanager
def _sole_use_of_ledger(settings: ForwardSettings) -> Iterator[NoticeLedger]:
    path = settings.ledger_path
    try:
        lock = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise JointEDIError(f"Another forwarder uses {path}; stop it, or give this one a --forward-name.") from None
    # Only now, since opening may migrate it.
    with lock:
        yield NoticeLedger(path)


def _report_lag(kafka: KafkaSettings, group: str, topics: TopicSettings, settings: ForwardSettings) -> None:
    def topics_read(consumer: Any) -> list[str]:
        decisions = [topics.decisions_topic] if settings.forward_decisions else []
        return [*filter(topics.is_flags_topic, consumer.topics()), *decisions]

    follow_lag(kafka, group, topics_read, lambda records: FORWARD_LAG.labels(settings.name).set(records))
