"""The real stream, on an embedded broker."""

import multiprocessing
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jointedi_agents.brokers.embedded import embedded_broker
from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.following import poll, until_end
from jointedi_agents.kafka.sending import Message, send_confirmed
from jointedi_agents.kafka.topics import lag, partitions_of
from jointedi_agents.settings import KafkaSettings, TopicSettings
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings

_TOPICS = TopicSettings()
_GROUP = "jointedi"
# Small enough that its flags, many times larger, also fit in what the embedded broker keeps.
_ROUND_BYTES = 400_000


class DemoStream:
    def __init__(self, agent: BaseProcess, producer: Any, consumer: Any) -> None:
        self._agent = agent
        self._producer = producer
        self._consumer = consumer
        self.sent = 0
        self.dead = 0

    def send(self, messages: Iterable[Message]) -> Iterator[Flag]:
        """Ends once the agent has committed them all."""
        for messages_now in batches_by_size(messages, lambda message: len(message[1] or b""), _ROUND_BYTES):
            self.sent += send_confirmed(self._producer, _TOPICS.posts_topic, messages_now).delivered
            while lag(self._consumer, _TOPICS.posts_topic):
                if not self._agent.is_alive():
                    raise JointEDIError("The demo's agent stopped; `jointedi scan` needs no broker.")
                yield from self._flags(poll(self._consumer))
            yield from self._flags(until_end(self._consumer))

    def _flags(self, records: Iterable[Any]) -> Iterator[Flag]:
        for record in records:
            if record.topic == _TOPICS.dead_topic:
                self.dead += 1
            elif flag := Flag.from_json(record.value):
                yield flag


@contextmanager
def demo_stream(
    mapping: MappingSettings, lexicon: LexiconSettings, policy: Policy, model: ModelSettings
) -> Iterator[DemoStream]:
    outputs = (_TOPICS.flags_topic, _TOPICS.dead_topic)
    with TemporaryDirectory() as folder, embedded_broker([_TOPICS.posts_topic, *outputs]) as kafka:
        # A demo's lexicon has not gone live, so it stays out of the real history.
        loaded = load_lexicon(lexicon)
        LexiconHistory(Path(folder)).keep(loaded)
        lexicon = LexiconSettings(lexicon_version=loaded.version, state_dir=Path(folder))
        context = multiprocessing.get_context("spawn")
        agent = context.Process(target=_run_agent, args=(kafka, mapping, lexicon, policy, model), daemon=True)
        agent.start()
        try:
            with producer_client(kafka) as producer, consumer_client(kafka, _GROUP) as consumer:
                consumer.assign([partition for topic in outputs for partition in partitions_of(consumer, topic)])
                yield DemoStream(agent, producer, consumer)
        finally:
            agent.kill()
            agent.join()


def _run_agent(
    kafka: KafkaSettings, mapping: MappingSettings, lexicon: LexiconSettings, policy: Policy, model: ModelSettings
) -> None:
    from jointedi_agents.logs import configure_logs
    from jointedi_agents.stream.app import StreamSettings, run_stream

    configure_logs(quiet=True)
    try:
        run_stream(StreamSettings(kafka, mapping=mapping, lexicon=lexicon, policy=policy, model=model))
    except JointEDIError as error:
        raise SystemExit(f"jointedi: {error}") from None
