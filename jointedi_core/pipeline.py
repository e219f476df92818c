"""Events in, effects out. It knows no transport: the stream, `scan`, `serve` and the rest are thin callers."""

from collections.abc import Iterable, Iterator, Sequence

from jointedi_core.batches import batches_by_size
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError, reason_for
from jointedi_core.inputs.reader import Reading
from jointedi_core.limits import CANDIDATES_PER_RECORD
from jointedi_core.outcome import Outcome
from jointedi_core.scorer import Scorer, check_model

# What `process` holds at once, in the units of Outcome.work.
_BATCH_WORK = 2_000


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
        for outcomes in batches_by_size(map(self.match, readings), lambda outcome: outcome.work, _BATCH_WORK):
            self.judge(outcomes)
            yield from outcomes

    def match(self, reading: Reading) -> Outcome:
        """The first half of `process`: finds the terms, and asks no model. Never raises."""
        outcome = Outcome(reading, reading.problem)
        try:
            self._find(outcome)
        except Exception as failure:
            outcome.problem = reason_for(failure)
        return outcome

    def match_all(self, readings: Sequence[Reading]) -> list[Outcome]:
        """`match` of each."""
        return list(map(self.match, readings))

    def judge(self, outcomes: Sequence[Outcome]) -> None:
        """The second half: fills in flags and samples. After ScorerUnavailable it may be called again."""
        if asking := [outcome for outcome in outcomes if outcome.occurrences and not outcome.problem]:
            self._score(asking)

    def _find(self, outcome: Outcome) -> None:
        posts, find = outcome.reading.posts, self.detector.find
        found = list(map(find, posts))
        if len(posts) > 1 and sum(len(each.occurrences) for each in found) > CANDIDATES_PER_RECORD:
            # Each post keeps an equal share, so that a padded one costs its neighbours nothing.
            share = max(1, CANDIDATES_PER_RECORD // sum(bool(each.occurrences) for each in found))
            found = [
                find(post, share) if len(each.occurrences) > share else each
                for post, each in zip(posts, found, strict=True)
            ]
        outcome.occurrences = occurrences = []
        for each in found:
            occurrences += each.occurrences
            outcome.cut_short += each.cut_short
            outcome.other_language += each.other_language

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
