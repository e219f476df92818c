"""Judging retained posts again, and publishing only the flags that are new."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.following import assign_flag_topics
from jointedi_agents.kafka.outgoing import flag_record
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.seeking import Progress, records_up_to
from jointedi_agents.kafka.sending import Message, Sent, send_confirmed
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.rejudging.judging import judge_into
from jointedi_agents.rejudging.snapshot import feedback_snapshot, require_feedback
from jointedi_agents.rejudging.stretch import Stretch
from jointedi_agents.rejudging.worksheet import Worksheet, temporary_worksheet
from jointedi_core.batches import batches_by_size
from jointedi_core.detector import Detector
from jointedi_core.errors import ScorerUnavailable, UsageError
from jointedi_core.flag import Flag
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.outcome import Outcome, Tally
from jointedi_core.pipeline import Pipeline
from jointedi_core.retraction import Retraction
from jointedi_core.settings import StoreSettings
from jointedi_core.text.folding import fold

_PATIENCE_SECONDS = 60
_FLAGS_AT_ONCE = 1_000


def terms_named(names: Iterable[str], lexicon: Lexicon) -> set[str]:
    """As the lexicon spells them. Raises UsageError for one that it lacks."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for entry in lexicon.entries:
        for form in (entry.term, *entry.forms):
            spellings[fold(form)].add(entry.term)
    terms: set[str] = set()
    for name in names:
        if (key := fold(name.strip())) not in spellings:
            close = difflib.get_close_matches(key, spellings, 1, cutoff=0.8)
            fix = f"did you mean {close[0]!r}?" if close else "add it to your --lexicon first."
            raise UsageError(f"The lexicon has no term {name!r}; {fix}")
        terms |= spellings[key]
    return terms


class TermPipeline(Pipeline):
    """Asks the model about these terms alone, or with none about all. It waits a while for a worker that is away."""

    def __init__(self, detector: Detector, terms: Collection[str]) -> None:
        super().__init__(detector)
        self._terms = terms

    @retry(
        retry=retry_if_exception_type(ScorerUnavailable),
        wait=wait_fixed(1),
        stop=stop_after_delay(_PATIENCE_SECONDS),
        reraise=True,
    )
    def judge(self, outcomes: Sequence[Outcome]) -> None:
        # The whole lexicon has matched, so a term inside a longer one is set aside as it is in the stream.
        narrowed = outcomes if self._terms else ()
        for outcome in narrowed:
            outcome.occurrences = [
                each for each in outcome.occurrences if any(entry.term in self._terms for entry in each.match.entries)
            ]
        super().judge(outcomes)
        for outcome in narrowed:
            outcome.flags = [flag for flag in outcome.flags if flag.term in self._terms]


@dataclass
class BackfillCounts:
    posts: Tally = field(default_factory=Tally)
    # Of flags.
    new: Counter[str] = field(default_factory=Counter)
    published_before: int = 0
    withdrawn: int = 0
    erased: int = 0


class Backfill:
    """It joins no group and commits nothing. Run again, it finds only what the last run did not publish."""

    def __init__(self, kafka: KafkaSettings, topics: TopicSettings, store: StoreSettings, progress: Progress) -> None:
        require_feedback(store, kafka, topics.feedback_topic)
        with consumer_client(kafka) as consumer:
            assign_flag_topics(consumer, kafka, topics)
        self._kafka = kafka
        self._topics = topics
        self._store = store
        self._progress = progress

    def run(self, stretch: Stretch, pipeline: Pipeline, deliver: Callable[[Iterator[Flag]], object]) -> BackfillCounts:
        """Blocks. `deliver` gets the new flags once all posts are judged."""
        with temporary_worksheet() as worksheet:
            readings = stretch.readings(worksheet, self._progress)
            counts = BackfillCounts(judge_into(worksheet, {"backfill": pipeline}, readings))
            stretch.check_named_fields()
            # Last, so that what was flagged, deleted or erased while the posts were judged counts too.
            self._read_flags_into(worksheet)
            deliver(self._new_flags(worksheet, counts))
        return counts

    def publish(self, flags: Iterable[Flag]) -> Sent:
        """Returns once Kafka has confirmed them."""
        sent = Sent()
        with producer_client(self._kafka) as producer:
            for batch in batches_by_size(flags, lambda _: 1, _FLAGS_AT_ONCE):
                by_topic: defaultdict[str, list[Message]] = defaultdict(list)
                for topic, key, value, headers in (flag_record(flag, self._topics) for flag in batch):
                    by_topic[topic].append((key, value, headers))
                for topic, messages in by_topic.items():
                    part = send_confirmed(producer, topic, messages)
                    sent.delivered += part.delivered
                    sent.too_large += part.too_large
        return sent

    def _read_flags_into(self, worksheet: Worksheet) -> None:
        with consumer_client(self._kafka) as consumer:
            assign_flag_topics(consumer, self._kafka, self._topics)
            ends = consumer.end_offsets(list(consumer.assignment()))
            for _, record in our_records(records_up_to(ends, consumer, "Reading flags", self._progress)):
                if isinstance(record, Flag):
                    worksheet.add_published(record)
                elif isinstance(record, Retraction):
                    worksheet.add_retraction(record)

    def _new_flags(self, worksheet: Worksheet, counts: BackfillCounts) -> Iterator[Flag]:
        with feedback_snapshot(self._store, self._kafka, self._topics.feedback_topic) as store:
            for sides in worksheet.found():
                if not (flag := sides["backfill"]):
                    counts.withdrawn += 1
                elif worksheet.is_published(flag):
                    counts.published_before += 1
                elif store.erasures.cover(flag):
                    counts.erased += 1
                else:
                    counts.new[flag.term] += 1
                    yield flag
