"""Which topics a record's effects go to. Nothing is sent from here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from jointedi_agents.kafka.dead_letters import DeadLetter
from jointedi_agents.kafka.outgoing import Outgoing, flag_record, retraction_record
from jointedi_agents.kafka.reading import Incoming, headers_for_replay
from jointedi_agents.kafka.settings import TopicSettings
from jointedi_agents.kafka.topics import output_topics
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.outcome import Effect, Outcome
from jointedi_core.records import CanaryAnswer
from jointedi_core.retraction import Retraction


class Delivery(NamedTuple):
    """A record to publish, and what it was made for."""

    outgoing: Outgoing
    effect: Effect | CanaryAnswer | None
    origin: Incoming
    outcome: Outcome
    # Tried once: a sample is not worth holding flags back for.
    optional: bool = False


class Router:
    def __init__(self, topics: TopicSettings, *, with_samples: bool) -> None:
        self._topics = topics
        self._samples_topics = [topics.samples_topic] * with_samples
        self._flags_topics: list[str] = []

    def add_topics_of(self, lexicon: Lexicon) -> None:
        """Those of earlier lexicons stay, since a post's flags may have gone there."""
        named = {*self._flags_topics, *output_topics(self._topics, lexicon)}
        self._flags_topics = sorted(named - {self._topics.dead_topic})

    def deliveries(self, record: Incoming, outcome: Outcome) -> Iterator[Delivery]:
        for effect in outcome.effects:
            if isinstance(effect, Flag):
                yield Delivery(flag_record(effect, self._topics), effect, record, outcome, effect.type == SAMPLE)
            elif isinstance(effect, Retraction):
                for topic in (*self._flags_topics, *self._samples_topics):
                    is_optional = topic == self._topics.samples_topic
                    yield Delivery(retraction_record(effect, topic), effect, record, outcome, is_optional)
            else:
                yield Delivery(self._dead_letter(record, effect.reason), effect, record, outcome)

    def canary(self, answer: CanaryAnswer, record: Incoming, outcome: Outcome) -> Iterator[Delivery]:
        for topic in self._flags_topics[:1]:
            yield Delivery(Outgoing(topic, record.key, answer.to_json(), []), answer, record, outcome)

    def in_place_of(self, too_large: Delivery) -> Delivery | None:
        """For a flag, its record's one dead letter. For a dead letter, one that only points to the record."""
        outgoing, effect, record, outcome, _ = too_large
        if outgoing.topic == self._topics.dead_topic:
            if not (outgoing.key or outgoing.value):
                raise JointEDIError(f"{outgoing.topic} takes no dead letter at all; raise its max.message.bytes.")
            return Delivery(self._dead_letter(record, outcome.problem, whole=False), None, record, outcome)
        outcome.flags = [flag for flag in outcome.flags if flag is not effect]
        if outcome.problem:
            return None
        outcome.problem = "one of its flags is larger than the flags topic takes"
        return Delivery(self._dead_letter(record, outcome.problem), None, record, outcome)

    def _dead_letter(self, record: Incoming, reason: str, *, whole: bool = True) -> Outgoing:
        origin = record.topic, record.partition, record.offset
        letter = DeadLetter(reason, *origin, record.key, record.value, headers_for_replay(record))
        if not whole:
            letter = replace(letter, key=b"", value=None, own_headers=[])
        return Outgoing(self._topics.dead_topic, letter.key, letter.value, letter.headers())
