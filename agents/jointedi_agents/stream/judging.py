"""A batch of Kafka's records through the pipeline. Every method blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from jointedi_agents.judging.heavy import LIGHT_CANDIDATES, LIGHT_CHARACTERS, taking_turns
from jointedi_agents.judging.processor_time import charged_to
from jointedi_agents.kafka.canary import KEY_PREFIX
from jointedi_agents.kafka.reading import Incoming, read_post, value_size
from jointedi_agents.service.logs import log
from jointedi_agents.stream.routing import Delivery, Router
from jointedi_core.inputs.reader import PostReader, Reading, no_text_message
from jointedi_core.outcome import Outcome
from jointedi_core.pipeline import Pipeline
from jointedi_core.records import CanaryAnswer
from jointedi_core.scorer import check_model
from jointedi_core.slices import SlicedScorer

# This many records in a row with no text field are skipped after a post. Further ones become dead letters.
_TEXTLESS_RUN = 1000
# A larger record is heavy, whatever it holds.
_LIGHT_BYTES = 50_000
# Between two slices of an ordinary batch, the agent notes that it is not stuck.
_SLICE_CANDIDATES = 512


@dataclass
class Batch:
    # With the lexicon that was in force when the batch was matched.
    pipeline: Pipeline
    in_heavy_lane: bool
    records: list[Incoming] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    # Left out, to be judged where they hold up no others.
    heavy: list[Incoming] = field(default_factory=list)
    # Once it is judged, the places of the few records that lead to anything.
    with_effects: list[int] = field(default_factory=list)
    # By the place of each among `records`.
    canaries: dict[int, CanaryAnswer | None] = field(default_factory=dict)

    def add(self, record: Incoming, outcome: Outcome) -> None:
        if record.key and record.key.startswith(KEY_PREFIX):
            self.canaries[len(self.records)] = None
        self.records.append(record)
        self.outcomes.append(outcome)


class BatchJudge:
    def __init__(self, reader: PostReader, current: Callable[[], Pipeline], router: Router) -> None:
        self._reader = reader
        self._current = current
        self._router = router
        self._textless_allowed = 0
        self._slip = ""

    def match(self, records: Sequence[Incoming], *, heavy_too: bool) -> Batch:
        """Raises Unavailable while a schema cannot be had, and may then be called again."""
        batch = Batch(self._current(), heavy_too)
        with charged_to("reading"):
            read = [(record, self._read(record, heavy_too)) for record in records]
        with charged_to("matching"):
            outcomes = iter(batch.pipeline.match_all([reading for _, reading in read if reading]))
            for record, reading in read:
                if reading and (len((outcome := next(outcomes)).occurrences) <= LIGHT_CANDIDATES or heavy_too):
                    batch.add(record, outcome)
                else:
                    batch.heavy.append(record)
            self._doubt_mapping(batch)
        return batch

    def judge(self, batch: Batch, before_slice: Callable[[], None]) -> None:
        """Raises ScorerUnavailable, and may then be called again. `before_slice` may raise a JointEDIError."""
        pipeline, detector = batch.pipeline, batch.pipeline.detector
        if batch.in_heavy_lane:
            pipeline = taking_turns(pipeline, before_slice)
        else:
            pipeline = pipeline.with_scorer(SlicedScorer(detector.scorer, _SLICE_CANDIDATES, before_slice))
        with charged_to("flags"):
            pipeline.judge(batch.outcomes)
            batch.with_effects = [place for place, outcome in enumerate(batch.outcomes) if outcome.effects]
        for index in batch.canaries:
            batch.canaries[index] = CanaryAnswer(
                post_id=(batch.records[index].key or b"").decode(errors="replace"),
                model_version=check_model(detector.scorer),
                lexicon_version=detector.lexicon.version,
            )

    def deliveries(self, batch: Batch) -> Iterator[Delivery]:
        for place in batch.with_effects:
            yield from self._router.deliveries(batch.records[place], batch.outcomes[place])
        for index, answer in batch.canaries.items():
            if answer:
                yield from self._router.canary(answer, batch.records[index], batch.outcomes[index])

    def _read(self, record: Incoming, heavy_too: bool) -> Reading | None:
        """None for a heavy record, unless `heavy_too`."""
        size = value_size(record)
        if heavy_too or size <= LIGHT_CHARACTERS:
            return read_post(self._reader, record)
        if size > _LIGHT_BYTES:
            return None
        reading = read_post(self._reader, record)
        return reading if reading.characters <= LIGHT_CHARACTERS else None

    def _doubt_mapping(self, batch: Batch) -> None:
        """A record with no text field is skipped while posts also arrive. If none do, it may be a misread post."""
        outcomes = [outcome for index, outcome in enumerate(batch.outcomes) if index not in batch.canaries]
        if any(outcome.reading.posts for outcome in outcomes):
            self._textless_allowed = _TEXTLESS_RUN
            if (slip := self._reader.named.slip()) != self._slip and slip:
                log.error(slip)
            self._slip = slip
            return
        textless = [outcome for outcome in outcomes if outcome.reading.other_fields and not outcome.reading.events]
        self._textless_allowed -= len(textless)
        if textless and self._textless_allowed < 0:
            for outcome in textless:
                outcome.problem = no_text_message(outcome.reading.other_fields)
            log.error(textless[0].problem, dead_lettered=len(textless))
