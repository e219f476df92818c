"""The real stream, on an embedded broker."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from jointedi_agents.judging.live_pipeline import JudgingSettings
from jointedi_agents.judging.scorers import scorer_for_a_file
from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.embedded import embedded_broker
from jointedi_agents.kafka.seeking import poll, until_end
from jointedi_agents.kafka.sending import Message, send_confirmed
from jointedi_agents.kafka.settings import GroupSettings, TopicSettings
from jointedi_agents.kafka.topics import lag, partitions_of
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.stream.all_settings import StreamSettings
from jointedi_agents.stream.processes import start_agent
from jointedi_agents.stream.settings import SampleSettings
from jointedi_agents.watch import sample
from jointedi_agents.watch.findings import Finding
from jointedi_agents.watch.lookout import Lookout
from jointedi_agents.watch.posts import retained_events
from jointedi_agents.watch.settings import WatchSettings
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from jointedi_core.records import read_record
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings, StoreSettings

_TOPICS = TopicSettings()
_GROUP = GroupSettings().group
# High enough that a handful of posts give a sample.
_SAMPLES = SampleSettings(sample_share=0.25)
# Of the posts sent at a time. Small enough that their flags, many times larger, fit in what the embedded broker keeps.
_ROUND_BYTES = 400_000


class DemoStream:
    def __init__(self, settings: StreamSettings, agent: BaseProcess, producer: Any, consumer: Any) -> None:
        self._settings = settings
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

    def watch_a_new_word(self) -> list[Finding]:
        """Sends made-up posts, and has the watch compare the topic with a made-up past."""
        stream, texts = self._settings, enumerate(sample.RECENT, 1)
        posts = [{"id": f"new-{n}", "author_id": f"author-{n}", "text": text} for n, text in texts]
        # Their own flags, if any, go to the desk.
        list(self.send((post["id"].encode(), orjson.dumps(post)) for post in posts))
        lookout = Lookout(WatchSettings(), stream.judging.lexicon.state_dir, now := time.time())
        lookout.take(((Post(text, {"text": text}), 0) for text in sample.EARLIER), now)
        events = retained_events(stream.kafka, _TOPICS.posts_topic, PostReader(stream.mapping), 0, lambda *_: None)
        lookout.take(events, now)
        return lookout.look(load_lexicon(stream.judging.lexicon), scorer_for_a_file(stream.judging.model), now).words

    def review(self, page: ReviewSettings, team: LexiconSettings, on_ready: Callable[[str], object]) -> None:
        """Until Ctrl-C. Its verdicts, and its changes to the lexicon, go with the demo's folder."""
        from jointedi_agents.review.service import DeskSettings, run_review

        stream, folder = self._settings, self._settings.judging.lexicon.state_dir
        copy = folder / "team.csv"
        copy.write_bytes(team.lexicon.read_bytes() if team.lexicon else "term\n".encode(team.lexicon_encoding))
        judging = replace(stream.judging, lexicon=team.model_copy(update={"lexicon": copy, "state_dir": folder}))
        # The embedded broker cannot find a record by its time, so a backfill reads all.
        page = page.model_copy(update={"backfill_days": 36_500})
        store = StoreSettings(state_dir=folder)
        desk = DeskSettings(page, stream.kafka, _TOPICS, _GROUP, store, stream.mapping, judging, is_demo=True)
        run_review(desk, on_ready)

    def _flags(self, records: Iterable[Any]) -> Iterator[Flag]:
        for record in records:
            if record.topic == _TOPICS.dead_topic:
                self.dead += 1
            elif isinstance(flag := read_record(record.value), Flag):
                yield flag


@contextmanager
def demo_stream(
    mapping: MappingSettings, lexicon: LexiconSettings, policy: Policy, model: ModelSettings
) -> Iterator[DemoStream]:
    outputs = (_TOPICS.flags_topic, _TOPICS.dead_topic)
    topics = [_TOPICS.posts_topic, _TOPICS.feedback_topic, _TOPICS.samples_topic, _TOPICS.decisions_topic, *outputs]
    with TemporaryDirectory() as folder, embedded_broker(topics) as kafka:
        # A demo's lexicon has not gone live, so it stays out of the real history.
        loaded = load_lexicon(lexicon)
        LexiconHistory(Path(folder)).keep(loaded)
        lexicon = LexiconSettings(lexicon_version=loaded.version, state_dir=Path(folder))
        settings = StreamSettings(
            kafka, mapping=mapping, judging=JudgingSettings(lexicon, policy, model), samples=_SAMPLES
        )
        agent = start_agent(settings, quiet=True)
        try:
            with producer_client(kafka) as producer, consumer_client(kafka, _GROUP) as consumer:
                consumer.assign([partition for topic in outputs for partition in partitions_of(consumer, topic)])
                yield DemoStream(settings, agent, producer, consumer)
        finally:
            agent.kill()
            agent.join()
