"""Events in, effects out. It knows no transport: the stream, `scan`, `serve` and the rest are thin callers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from jointedi_core.batches import batches_by_size
from jointedi_core.detector import Detector, Found
from jointedi_core.errors import JointEDIError, reason_for
from jointedi_core.inputs.reader import Reading
from jointedi_core.limits import CANDIDATES_PER_RECORD
from jointedi_core.outcome import Outcome
from jointedi_core.post import Post
from jointedi_core.scorer import Scorer, check_model
from jointedi_core.sieve import BATCH_CHARACTERS

# What `process` holds at once, in the units of Outcome.work.
_BATCH_WORK = 2_000
# What a record counts for beside its texts, so that a batch of records with none ends too.
_CHARACTERS_OF_A_RECORD = 20


class Pipeline:
    """It keeps no state, so threads may share one, and the same record always has the same effects."""

    def __init__(self, detector: Detector, sample_share: float = 0) -> None:
        """`sample_share` of the matches that are not flagged become samples."""
        self.detector = detector
        self._sample_share = sample_share

    def with_scorer(self, scorer: Scorer) -> "Pipeline":
        return Pipeline(self.detector.with_scorer(scorer), self._sample_share)

    def process(self, readings: Iterable[Reading]) -> Iterator[Outcome]:
        """An outcome for each reading, in order, in bounded memory. Blocks, and reads some way ahead.

        A record that cannot be judged gets a `problem`. Raises ScorerUnavailable where the model is at fault.
        """
        for outcomes in batches_by_size(self.match_each(readings), lambda outcome: outcome.work, _BATCH_WORK):
            self.judge(outcomes)
            yield from outcomes

    def match(self, reading: Reading) -> Outcome:
        """The first half of `process`: finds the terms, and asks no model. Never raises."""
        return self.match_all([reading])[0]

    def match_all(self, readings: Sequence[Reading]) -> list[Outcome]:
        """The same as `match` of each, in about half the time. Never raises."""
        outcomes = [Outcome(reading, reading.problem) for reading in readings]
        try:
            self._find(outcomes)
        except Exception as failure:
            if len(readings) == 1:
                return [Outcome(readings[0], reason_for(failure))]
            # One by one, so that only the record at fault fails.
            return list(map(self.match, readings))
        return outcomes

    def match_each(self, readings: Iterable[Reading]) -> Iterator[Outcome]:
        """As `match_all`, in bounded memory, and for a caller that may stop early. It reads one batch ahead."""
        batches = batches_by_size(readings, lambda each: each.characters + _CHARACTERS_OF_A_RECORD, BATCH_CHARACTERS)
        return chain.from_iterable(map(self.match_all, batches))

    def judge(self, outcomes: Sequence[Outcome]) -> None:
        """The second half: fills in flags and samples. After ScorerUnavailable it may be called again."""
        if asking := [outcome for outcome in outcomes if outcome.occurrences and not outcome.problem]:
            self._score(asking)

    def _find(self, outcomes: list[Outcome]) -> None:
        posts: list[Post] = []
        owners: list[int] = []
        for owner, outcome in enumerate(outcomes):
            for event in outcome.reading.events:
                if isinstance(event, Post):
                    posts.append(event)
                    owners.append(owner)
        by_owner = defaultdict(list)
        for place, found in self.detector.find_all(posts).items():
            by_owner[owners[place]].append(found)
        for owner, own in by_owner.items():
            outcome = outcomes[owner]
            outcome.occurrences = occurrences = []
            for each in self._within_limit(own) if len(own) > 1 else own:
                occurrences += each.occurrences
                outcome.cut_short += each.cut_short
                outcome.other_language += each.other_language

    def _within_limit(self, found: list[Found]) -> list[Found]:
        """Of one record's posts. Each keeps an equal share, so that a padded one costs its neighbours nothing."""
        if sum(len(each.occurrences) for each in found) <= CANDIDATES_PER_RECORD:
            return found
        share = max(1, CANDIDATES_PER_RECORD // sum(bool(each.occurrences) for each in found))
        return [
            self.detector.find(each.occurrences[0].post, share) if len(each.occurrences) > share else each
            for each in found
        ]

    def _score(self, outcomes: list[Outcome]) -> None:
        """Halves a batch that crashes the model, until the record that does it stands alone."""
        detector = self.detector
        try:
            judgements = iter(detector.score([found for outcome in outcomes for found in outcome.occurrences]))
        except JointEDIError:
            raise
        except Exception as crash:
            check_model(detector.scorer)
            if len(outcomes) == 1:
                # The exception's message may quote the post.
                outcomes[0].problem = f"it crashes the model ({type(crash).__name__})"
            else:
                self._score(outcomes[: len(outcomes) // 2])
                self._score(outcomes[len(outcomes) // 2 :])
            return
        for outcome in outcomes:
            outcome.judgements = [next(judgements) for _ in outcome.occurrences]
            outcome.flags = detector.flags(outcome.occurrences, outcome.judgements)
            outcome.samples = detector.samples(outcome.occurrences, outcome.judgements, self._sample_share)
