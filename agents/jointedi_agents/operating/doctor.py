"""Checks of everything that an agent needs. Each failure names its fix."""

from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import NamedTuple

from jointedi_agents.forward.check import check_forwarding
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.judging.scorers import open_model
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.durability import weaknesses
from jointedi_agents.kafka.rights import require_group_right, require_right
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import existing_topics, lag, output_topics, partitions_of
from jointedi_agents.serve.diagnosis import diagnose_serve
from jointedi_agents.serve.settings import ServeCallerSettings
from jointedi_agents.watch.diagnosis import diagnose_watch
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.scorer import check_model
from jointedi_core.settings import LexiconSettings, ModelSettings


class Diagnosis(NamedTuple):
    name: str
    well: bool
    said: str


def examine(
    kafka: KafkaSettings,
    topics: TopicSettings,
    replication: int | None,
    group: str,
    lexicon: LexiconSettings,
    model: ModelSettings,
    remote: RemoteSettings,
    cache: CacheSettings,
    serve: ServeCallerSettings,
    forwarding: SinkSettings,
) -> Iterator[Diagnosis]:
    yield _diagnose("state", partial(_state, lexicon))
    yield (loading := _diagnose("lexicon", partial(_lexicon, lexicon)))
    yield _diagnose("worker" if remote.worker else "model", partial(_model, model, remote))
    yield _diagnose("cache", partial(_cache, cache))
    yield _diagnose("watch", partial(diagnose_watch, lexicon.state_dir))
    if serve.serve_url:
        yield _diagnose("serve", partial(diagnose_serve, serve))
    if forwarding.sink:
        yield _diagnose("forward", partial(check_forwarding, forwarding, kafka))
    yield (broker := _diagnose("broker", lambda: f"{kafka.broker}, with {len(existing_topics(kafka))} topics"))
    if broker.well:
        entries = load_lexicon(lexicon) if loading.well else Lexicon.packaged()
        written = {topics.samples_topic, *output_topics(topics, entries)}
        yield (rights := _diagnose("rights", partial(_rights, kafka, topics.posts_topic, written, group)))
        yield _diagnose("topics", partial(_topics, kafka, topics, written, replication))
        if rights.well and topics.posts_topic in existing_topics(kafka):
            yield _diagnose("group", partial(_group, kafka, group, topics.posts_topic))


def _diagnose(name: str, check: Callable[[], str | None]) -> Diagnosis:
    try:
        return Diagnosis(name, True, check() or "")
    except JointEDIError as problem:
        return Diagnosis(name, False, str(problem))


def _state(settings: LexiconSettings) -> str:
    try:
        settings.state_dir.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=settings.state_dir).close()
    except OSError as error:
        raise JointEDIError(f"Cannot write in {settings.state_dir} ({error.strerror}); change --state-dir.") from None
    return f"{settings.state_dir} can be written"


def _lexicon(settings: LexiconSettings) -> str:
    lexicon = load_lexicon(settings)
    return f"{lexicon.version}, with {len(lexicon.entries):,} entries"


def _model(model: ModelSettings, remote: RemoteSettings) -> str:
    # Each by itself, or a pool would hide the one that is down.
    workers = [remote.model_copy(update={"worker": url}) for url in remote.urls] or [remote]
    return ", ".join(f"{check_model(open_model(model, one))} answers" for one in workers)


def _cache(settings: CacheSettings) -> str:
    if not settings.redis:
        return "in each agent, as --redis is not set"
    from jointedi_agents.judging.cache.redis_store import RedisStore

    RedisStore(settings).check()
    return "Redis reads and writes"


def _rights(kafka: KafkaSettings, posts_topic: str, written: set[str], group: str) -> str:
    checks = (
        partial(require_right, kafka, "READ", [posts_topic]),
        partial(require_right, kafka, "WRITE", written),
        partial(require_group_right, kafka, group),
    )
    if refusals := [found.said for check in checks if not (found := _diagnose("", check)).well]:
        raise JointEDIError(" ".join(refusals))
    return "Kafka refuses this login nothing that an agent needs"


def _topics(kafka: KafkaSettings, topics: TopicSettings, written: set[str], replication: int | None) -> str:
    names = {topics.posts_topic, topics.feedback_topic, *written}
    if missing := sorted(names.difference(existing_topics(kafka))):
        raise JointEDIError(f"This login sees no {', '.join(missing)}; check the names, or run `jointedi topics`.")
    if found := weaknesses(kafka, names, topics.posts_topic, replication):
        raise JointEDIError(" ".join(found))
    return f"all {len(names)} exist, and are as durable as the cluster allows"


def _group(kafka: KafkaSettings, group: str, topic: str) -> str:
    with consumer_client(kafka, group) as consumer:
        return (
            f"{group} has {lag(consumer, topic):,} records to go, in {len(partitions_of(consumer, topic))} partitions"
        )
