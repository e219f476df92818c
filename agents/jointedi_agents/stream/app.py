"""The Faust application round the agent."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

import faust

from jointedi_agents.kafka.connection import MESSAGE_BYTES, kafka_tls
from jointedi_agents.kafka.topics import create_topics, output_topics, require_topic, start_new_group_at_end
from jointedi_agents.logs import describe, log
from jointedi_agents.scorers import open_scorer
from jointedi_agents.settings import (
    BatchSettings,
    CacheSettings,
    GroupSettings,
    KafkaSettings,
    NewTopicSettings,
    RemoteSettings,
    StartSettings,
    TopicSettings,
)
from jointedi_agents.stream.agent import Agent, end_process
from jointedi_agents.stream.deciding import Decider
from jointedi_agents.stream.faust_overrides import App, Worker
from jointedi_agents.stream.live_lexicon import LiveLexicon
from jointedi_core.errors import ScorerUnavailable
from jointedi_core.inputs.reader import PostReader
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings

_REPORT_SECONDS = 5
_LEXICON_SECONDS = 1
# The largest that fits Kafka's 32 bits of milliseconds: a model outage is no reason to leave the group.
_POLL_INTERVAL_SECONDS = 2_000_000


@dataclass(frozen=True)
class StreamSettings:
    kafka: KafkaSettings
    topics: TopicSettings = field(default_factory=TopicSettings)
    new_topics: NewTopicSettings = field(default_factory=NewTopicSettings)
    group: GroupSettings = field(default_factory=GroupSettings)
    start: StartSettings = field(default_factory=StartSettings)
    batch: BatchSettings = field(default_factory=BatchSettings)
    mapping: MappingSettings = field(default_factory=MappingSettings)
    lexicon: LexiconSettings = field(default_factory=LexiconSettings)
    policy: Policy = field(default_factory=Policy)
    model: ModelSettings = field(default_factory=ModelSettings)
    remote: RemoteSettings = field(default_factory=RemoteSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)


def run_stream(settings: StreamSettings) -> NoReturn:
    kafka, topics = settings.kafka, settings.topics
    scorer = open_scorer(settings.model, settings.remote, settings.cache)
    # A wrong token stops the start. A worker that is not up yet does not.
    with suppress(ScorerUnavailable):
        log.debug("Model", model_version=scorer.version)
    # aiokafka would have a mistyped topic created, and then find it empty.
    require_topic(kafka, topics.posts_topic)
    lexicon = LiveLexicon(
        settings.lexicon, lambda new: create_topics(kafka, output_topics(topics, new), settings.new_topics)
    )
    if settings.start.start_from == "latest":
        start_new_group_at_end(kafka, settings.group.group, topics.posts_topic)
    agent = Agent(Decider(PostReader(settings.mapping), topics), scorer, lexicon, settings.policy, settings.batch)

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    app = _create_app(settings, agent, loop)
    # Faust's own command line would start a web server on every interface.
    worker = Worker(app, end_process, loop=loop, quiet=True, redirect_stdouts=False, override_logging=False)
    try:
        worker.execute_from_commandline()
    except Exception as error:
        end_process(f"Unexpected {describe(error)}")
    finally:
        scorer.store.flush()
        agent.report()
    raise SystemExit(0)


def _create_app(settings: StreamSettings, agent: Agent, loop: asyncio.AbstractEventLoop) -> faust.App:
    app = App(
        settings.group.group,
        loop=loop,
        broker=[f"kafka://{address}" for address in settings.kafka.broker.split(",")],
        broker_credentials=_credentials(settings.kafka),
        broker_client_id="jointedi",
        # Together these bound how long a dead or frozen agent holds its partitions.
        broker_session_timeout=12,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=15,
        broker_request_timeout=20,
        broker_max_poll_interval=_POLL_INTERVAL_SECONDS,
        broker_max_poll_records=2000,
        broker_commit_interval=1,
        consumer_auto_offset_reset="earliest",
        producer_acks=-1,
        producer_request_timeout=20,
        producer_max_request_size=MESSAGE_BYTES,
        producer_max_batch_size=128 * 1024,
        stream_recovery_delay=0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        # Faust's JSON serializer stops the agent, silently, at the first malformed post.
        key_serializer="raw",
        value_serializer="raw",
        datadir=settings.lexicon.state_dir,
    )
    # With more than one at a time, commits pass the batch in flight.
    app.agent(app.topic(settings.topics.posts_topic), name="judge", concurrency=1)(agent.consume)

    @app.timer(_REPORT_SECONDS)
    async def report() -> None:
        agent.report()

    @app.timer(_LEXICON_SECONDS)
    async def follow_lexicon() -> None:
        await asyncio.to_thread(agent.lexicon.check)

    @app.on_partitions_assigned.connect
    async def announce(_: faust.App, assigned: set[Any], **__: Any) -> None:
        log.info("Agent ready", topic=settings.topics.posts_topic, partitions=sorted(tp.partition for tp in assigned))

    return app


def _credentials(kafka: KafkaSettings) -> Any:
    context = kafka_tls(kafka)
    if kafka.kafka_password:
        # Without the context here, Faust sends the password in clear whatever else is set.
        return faust.SASLCredentials(
            username=kafka.kafka_username,
            password=kafka.kafka_password.get_secret_value(),
            mechanism=kafka.kafka_sasl,
            ssl_context=context,
        )
    return context and faust.SSLCredentials(context)
