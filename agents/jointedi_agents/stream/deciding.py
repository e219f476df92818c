"""A batch of Kafka records to what must be published for it. Nothing is sent from here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from jointedi_agents.kafka.dead_letters import DeadLetter, needed_headers
from jointedi_agents.logs import log
from jointedi_agents.observe import canary
from jointedi_agents.settings import TopicSettings
from jointedi_core.detector import Detector
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.inputs.reader import PostReader, Reading, Source, no_text_message
from jointedi_core.intents import UNKNOWN_INTENT
from jointedi_core.judging import Outcome, check_model, find_terms, judge_terms
from jointedi_core.lexicon.lexicon import Lexicon

# After this many records with no text field and no post among them, the mapping is in doubt again.
_TEXTLESS_RUN = 1000


class Incoming(Protocol):
    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes]]
    # What to send in its place if the broker finds it too large.
    fallback: "Outgoing | None" = None
    # Tried once: a sample is not worth holding flags back for.
    optional: bool = False


class Batch(NamedTuple):
    records: Sequence[Incoming]
    # With the lexicon that was in force when the batch was matched.
    detector: Detector
    outcomes: list[Outcome]


class Decider:
    def __init__(
        self, reader: PostReader, current_detector: Callable[[], Detector], topics: TopicSettings, sample_share: float
    ) -> None:
        self._reader = reader
        self._current_detector = current_detector
        self._topics = topics
        self._sample_share = sample_share
        self._textless_allowed = 0
        self._slip = ""

    def match(self, records: Sequence[Incoming]) -> Batch:
        """Blocks. Raises Unavailable while a schema cannot be had, and may then be called again."""
        detector = self._current_detector()
        readings = list(map(self._read, records))
        batch = Batch(records, detector, find_terms(detector, readings))
        self._doubt_mapping(batch)
        return batch

    def decide(self, batch: Batch) -> list[Outgoing]:
        """Blocks. Raises ScorerUnavailable, and may then be called again."""
        records, detector, outcomes = batch
        judge_terms(detector, outcomes)
        outgoing = []
        for record, outcome in zip(records, outcomes, strict=True):
            if outcome.problem:
                outgoing.append(self._dead_letter(record, outcome.problem))
            elif outcome.occurrences:
                samples = detector.samples(outcome.occurrences, outcome.judgements, self._sample_share)
                if flags := outcome.flags + samples:
                    letter = self._dead_letter(record, "one of its flags is larger than the flags topic takes")
                    outgoing += (self._flag(flag, letter) for flag in flags)
            if _is_canary(record):
                outgoing.append(self._canary(record, detector))
        return outgoing

    def _read(self, record: Incoming) -> Reading:
        source: Source = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
        return self._reader.read_record(record.value, record.key, source, dict(needed_headers(record.headers)))

    def _doubt_mapping(self, batch: Batch) -> None:
        """Among posts, a record with no text is no post. With none about, it may be one that we cannot read."""
        outcomes = [o for record, o in zip(batch.records, batch.outcomes, strict=True) if not _is_canary(record)]
        if any(outcome.reading.posts for outcome in outcomes):
            self._textless_allowed = _TEXTLESS_RUN
            if (slip := self._reader.named.slip()) != self._slip and slip:
                log.error(slip)
            self._slip = slip
            return
        textless = [outcome for outcome in outcomes if outcome.reading.other_fields]
        self._textless_allowed -= len(textless)
        if textless and self._textless_allowed < 0:
            for outcome in textless:
                outcome.problem = no_text_message(outcome.reading.other_fields)
            log.error(textless[0].problem, dead_lettered=len(textless))

    def _flag(self, flag: Flag, if_too_large: Outgoing) -> Outgoing:
        topics, intent = self._topics, flag.intent or UNKNOWN_INTENT
        kind = {"category": flag.category, "severity": flag.severity, "area": flag.area, "intent": intent}
        return Outgoing(
            topics.samples_topic if flag.type == SAMPLE else topics.flags_topic_for(**kind),
            flag.post_id.encode(),
            flag.to_json(),
            [(name, str(value).encode()) for name, value in (kind | {"priority": flag.priority}).items()],
            if_too_large,
            optional=flag.type == SAMPLE,
        )

    def _dead_letter(self, record: Incoming, reason: str) -> Outgoing:
        origin = record.topic, record.partition, record.offset
        letter = DeadLetter(reason, *origin, record.key, record.value, needed_headers(record.headers))
        topic, headers = self._topics.dead_topic, letter.headers()
        return Outgoing(
            topic,
            letter.key,
            letter.value,
            headers,
            Outgoing(topic, b"", None, replace(letter, own_headers=[]).headers()),
        )

    def _canary(self, record: Incoming, detector: Detector) -> Outgoing:
        entry = (detector.lexicon.entries or Lexicon.packaged().entries)[0]
        answer = canary.answer_to(record.key or b"", check_model(detector.scorer), detector.lexicon.version)
        topic = self._topics.flags_topic_for(entry.category, entry.severity, entry.area, UNKNOWN_INTENT)
        return Outgoing(topic, record.key, answer, [], self._dead_letter(record, "it is too large for a canary"))


def _is_canary(record: Incoming) -> bool:
    return bool(record.key and record.key.startswith(canary.KEY_PREFIX))
