"""The Faust application round the agent."""

import asyncio
import gc
from functools import partial
from typing import Any, NoReturn

import faust

from jointedi_agents.judging.live_lexicon import LiveLexicon
from jointedi_agents.judging.live_pipeline import LivePipeline, favour_short_waits
from jointedi_agents.judging.processor_time import charge_to
from jointedi_agents.kafka.connection import CLIENT_ID, IDLE_MS
from jointedi_agents.kafka.groups import refuse_default_topics_for_a_trial
from jointedi_agents.kafka.lag import report_lag
from jointedi_agents.kafka.post_reader import open_reader
from jointedi_agents.kafka.rights import require_right
from jointedi_agents.kafka.topics import create_topics, output_topics, require_topic, start_new_group_at_end
from jointedi_agents.service.logs import describe, end_process, log
from jointedi_agents.service.probes import HEALTH, serve_probes
from jointedi_agents.stream.agent import Agent
from jointedi_agents.stream.all_settings import StreamSettings
from jointedi_agents.stream.credentials import faust_credentials
from jointedi_agents.stream.faust_overrides import KAFKA_AND_FAUST, App, Worker
from jointedi_agents.stream.judging import BatchJudge
from jointedi_agents.stream.publishing import Publisher
from jointedi_agents.stream.routing import Router
from jointedi_agents.stream.totals import Totals
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon

_REPORT_SECONDS = 5
_CHECK_SECONDS = 1
_BUNDLE_RECORDS = 100
# Python's 700 would have it search each batch for cycles many times over. More would make its pauses long.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# The agent is not ready after so long without a fetch, or without partitions. An election of a new leader, and a
# rebalance that waits for a dead agent, take less.
_CUT_OFF_SECONDS, _REBALANCE_SECONDS = 20, 45
# The largest that fits Kafka's 32 bits of milliseconds: a model outage is no reason to leave the group.
_POLL_INTERVAL_SECONDS = 2_000_000


def run_stream(settings: StreamSettings) -> NoReturn:
    kafka, topics = settings.kafka, settings.topics
    serve_probes(settings.metrics)
    # aiokafka would have a mistyped topic created, and then find it empty.
    require_topic(kafka, topics.posts_topic)
    require_right(kafka, "READ", [topics.posts_topic])
    refuse_default_topics_for_a_trial(kafka, topics, settings.group.group)
    sample_share = _sample_share(settings)
    router = Router(topics, with_samples=bool(sample_share))

    def prepare(lexicon: Lexicon) -> None:
        _provide(settings, output_topics(topics, lexicon))
        router.add_topics_of(lexicon)

    live = LivePipeline(settings.judging, prepare)
    if settings.start.start_from == "latest":
        start_new_group_at_end(kafka, settings.group.group, topics.posts_topic)
    if settings.metrics.metrics_port:
        report_lag(kafka, settings.group.group, topics.posts_topic)
    judge = BatchJudge(open_reader(settings.mapping, settings.registry), partial(live.current, sample_share), router)
    totals = Totals(live.scorer)

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    publisher = Publisher(kafka.request_bytes, router.in_place_of)
    app = _create_app(settings, Agent(judge, publisher, totals, settings.batch), loop)
    _add_chores(app, topics.posts_topic, totals, live.lexicon)
    # Faust's own command line would start a web server on every interface.
    worker = Worker(app, end_process, loop=loop, quiet=True, redirect_stdouts=False, override_logging=False)
    # Four batches are under way at once, and shorter turns only make each take longer.
    favour_short_waits(thread_turn_seconds=0.01)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    charge_to(KAFKA_AND_FAUST)
    try:
        worker.execute_from_commandline()
    except Exception as error:
        end_process(f"Unexpected {describe(error)}")
    finally:
        live.scorer.store.flush()
        totals.report()
    raise SystemExit(0)


def _provide(settings: StreamSettings, topics: set[str]) -> None:
    create_topics(settings.kafka, topics, settings.new_topics)
    require_right(settings.kafka, "WRITE", topics)


def _sample_share(settings: StreamSettings) -> float:
    """Flags matter more than samples, so the agent goes on without a topic for them."""
    if settings.samples.sample_share:
        try:
            _provide(settings, {settings.topics.samples_topic})
        except JointEDIError as obstacle:
            log.warning("No samples will be sent for review", cause=str(obstacle))
            return 0
    return settings.samples.sample_share


def _create_app(settings: StreamSettings, agent: Agent, loop: asyncio.AbstractEventLoop) -> faust.App:
    app = App(
        settings.group.group,
        loop=loop,
        broker=[f"kafka://{address}" for address in settings.kafka.broker.split(",")],
        broker_credentials=faust_credentials(settings.kafka),
        broker_client_id=CLIENT_ID,
        # Together these bound how long a dead or frozen agent holds its partitions.
        broker_session_timeout=12,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=15,
        broker_request_timeout=20,
        broker_max_poll_interval=_POLL_INTERVAL_SECONDS,
        broker_max_poll_records=2000,
        broker_commit_interval=1,
        consumer_auto_offset_reset="earliest",
        # How soon new partitions, or a topic made anew, are noticed.
        consumer_metadata_max_age_ms=10_000,
        consumer_connections_max_idle_ms=IDLE_MS,
        producer_connections_max_idle_ms=IDLE_MS,
        producer_metadata_max_age_ms=IDLE_MS,
        producer_acks=-1,
        producer_request_timeout=20,
        producer_max_request_size=settings.kafka.request_bytes,
        producer_max_batch_size=128 * 1024,
        # In bundles.
        stream_buffer_maxsize=32,
        stream_recovery_delay=0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        # Faust's JSON serializer stops the agent, silently, at the first malformed post.
        key_serializer="raw",
        value_serializer="raw",
        datadir=settings.judging.lexicon.state_dir,
    )
    app.bundle_records = min(_BUNDLE_RECORDS, settings.batch.batch_records)
    # The agent overlaps its batches itself, and keeps them in order.
    app.agent(app.topic(settings.topics.posts_topic), name="judge", concurrency=1)(agent.consume)
    return app


def _add_chores(app: faust.App, topic: str, totals: Totals, lexicon: LiveLexicon) -> None:
    @app.timer(_REPORT_SECONDS)
    async def report() -> None:
        totals.report()

    @app.timer(_CHECK_SECONDS)
    async def check() -> None:
        if app.consumer.is_idle:
            HEALTH.beat()
        if not app.consumer.is_cut_off:
            HEALTH.expect("fetch", within=_CUT_OFF_SECONDS)

    @app.timer(_CHECK_SECONDS)
    async def follow_lexicon() -> None:
        await asyncio.to_thread(lexicon.check)

    @app.on_partitions_revoked.connect
    async def await_partitions(*_: Any, **__: Any) -> None:
        HEALTH.expect("partitions", within=_REBALANCE_SECONDS)

    @app.on_partitions_assigned.connect
    async def announce(_: faust.App, assigned: set[Any], **__: Any) -> None:
        HEALTH.stop_expecting("partitions")
        HEALTH.started = True
        # Or the first batch would be charged for joining the group.
        charge_to(KAFKA_AND_FAUST)
        log.info("Agent ready", topic=topic, partitions=sorted(tp.partition for tp in assigned))
