"""A batch of Kafka records to what must be published for it. Nothing is sent from here."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from jointedi_agents.kafka.dead_letters import DeadLetter
from jointedi_agents.logs import log
from jointedi_agents.settings import TopicSettings
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader, Reading, no_text_message
from jointedi_core.judging import Outcome, judge

# After this many records with no text field and no post among them, the mapping is in doubt again.
_TEXTLESS_RUN = 1000


class Incoming(Protocol):
    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes]]
    # What to send in its place if the broker finds it too large.
    fallback: "Outgoing | None" = None


class Decider:
    def __init__(self, reader: PostReader, topics: TopicSettings) -> None:
        self._reader = reader
        self._topics = topics
        self._textless_allowed = 0

    def decide(self, detector: Detector, records: Sequence[Incoming]) -> tuple[list[Outcome], list[Outgoing]]:
        """Blocks. Raises ScorerUnavailable."""
        readings = [self._reader.read_record(r.value, r.key, r.topic, r.partition, r.offset) for r in records]
        outcomes = judge(detector, readings)
        self._doubt_mapping(readings, outcomes)
        outgoing = []
        for record, outcome in zip(records, outcomes, strict=True):
            if outcome.problem:
                outgoing.append(self._dead_letter(record, outcome.problem))
            outgoing += (self._flag(flag, record) for flag in outcome.flags)
        return outcomes, outgoing

    def _doubt_mapping(self, readings: list[Reading], outcomes: list[Outcome]) -> None:
        """Among posts, a record with no text is no post. With none about, it may be one that we cannot read."""
        if any(reading.posts for reading in readings):
            self._textless_allowed = _TEXTLESS_RUN
            return
        textless = [outcome for outcome in outcomes if outcome.reading.other_fields]
        self._textless_allowed -= len(textless)
        if textless and self._textless_allowed < 0:
            for outcome in textless:
                outcome.problem = no_text_message(outcome.reading.other_fields)
            log.error(textless[0].problem, dead_lettered=len(textless))

    def _flag(self, flag: Flag, record: Incoming) -> Outgoing:
        return Outgoing(
            self._topics.flags_topic_for(flag.category, flag.severity, flag.area),
            flag.post_id.encode(),
            flag.to_json(),
            [(name, getattr(flag, name).encode()) for name in ("category", "severity", "area")],
            self._dead_letter(record, "one of its flags is larger than the flags topic takes"),
        )

    def _dead_letter(self, record: Incoming, reason: str) -> Outgoing:
        letter = DeadLetter(reason, record.topic, record.partition, record.offset, record.key, record.value)
        topic, headers = self._topics.dead_topic, letter.headers()
        return Outgoing(topic, letter.key, letter.value, headers, Outgoing(topic, b"", None, headers))
