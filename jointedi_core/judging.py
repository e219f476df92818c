"""What becomes of each record of a batch: judged, skipped as no post, or failed. `scan` and the stream share it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from jointedi_core.detector import Detector, Occurrence
from jointedi_core.errors import JointEDIError, ScorerUnavailable, reason_for
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import Reading
from jointedi_core.limits import CANDIDATES_PER_RECORD
from jointedi_core.scorer import Candidate, Judgement, Scorer


@dataclass(slots=True)
class Outcome:
    reading: Reading
    # Why the record could not be judged, if it could not.
    problem: str = ""
    occurrences: list[Occurrence] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    # How many of its posts were judged in part, and how many had a term in a language that we do not cover.
    cut_short: int = 0
    other_language: int = 0


@dataclass(slots=True)
class Tally:
    """Judged, skipped and failed add up to `records`."""

    records: int = 0
    judged: int = 0
    skipped: int = 0
    failed: int = 0
    candidates: int = 0
    flags: int = 0
    # Posts.
    cut_short: int = 0
    other_language: int = 0

    def __str__(self) -> str:
        outcomes = f"{self.judged:,} judged, {self.skipped:,} skipped as no post, {self.failed:,} failed"
        gaps = {"were judged in part": self.cut_short, "had a term in another language": self.other_language}
        notes = "".join(f" {count:,} posts {gap}." for gap, count in gaps.items() if count)
        return f"{self.records:,} records: {outcomes}. {self.flags:,} flags.{notes}"

    def add(self, outcome: Outcome) -> None:
        self.records += 1
        if outcome.problem:
            self.failed += 1
        elif outcome.reading.posts:
            self.judged += 1
            self.candidates += len(outcome.occurrences)
            self.flags += len(outcome.flags)
            self.cut_short += outcome.cut_short
            self.other_language += outcome.other_language
        else:
            self.skipped += 1


def judge(detector: Detector, readings: Sequence[Reading]) -> list[Outcome]:
    """Blocks. Raises ScorerUnavailable where the model is at fault and no record is."""
    outcomes = find_terms(detector, readings)
    judge_terms(detector, outcomes)
    return outcomes


def find_terms(detector: Detector, readings: Sequence[Reading]) -> list[Outcome]:
    outcomes = [Outcome(reading, reading.problem) for reading in readings]
    for outcome in outcomes:
        try:
            _find(detector, outcome)
        except Exception as failure:
            outcome.problem = reason_for(failure)
    return outcomes


def judge_terms(detector: Detector, outcomes: Sequence[Outcome]) -> None:
    """Fills in judgements and flags. After ScorerUnavailable it may be called again."""
    _score(detector, [outcome for outcome in outcomes if outcome.occurrences and not outcome.problem])


def _find(detector: Detector, outcome: Outcome) -> None:
    posts = outcome.reading.posts
    found = list(map(detector.find, posts))
    if sum(len(each.occurrences) for each in found) > CANDIDATES_PER_RECORD:
        # Each post keeps an equal share, so that a padded one costs its neighbours nothing.
        share = max(1, CANDIDATES_PER_RECORD // sum(bool(each.occurrences) for each in found))
        found = [
            detector.find(post, share) if len(each.occurrences) > share else each
            for post, each in zip(posts, found, strict=True)
        ]
    outcome.occurrences = [occurrence for each in found for occurrence in each.occurrences]
    outcome.cut_short = sum(each.cut_short for each in found)
    outcome.other_language = sum(each.other_language for each in found)


def _score(detector: Detector, outcomes: list[Outcome]) -> None:
    """Halves a batch that crashes the model, until the record that does it stands alone."""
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
            _score(detector, outcomes[: len(outcomes) // 2])
            _score(detector, outcomes[len(outcomes) // 2 :])
        return
    for outcome in outcomes:
        outcome.judgements = [next(judgements) for _ in outcome.occurrences]
        outcome.flags = detector.flags(outcome.occurrences, outcome.judgements)


def check_model(scorer: Scorer) -> str:
    """Returns the version that answered."""
    # Unique, so that no cache can answer for the model.
    harmless = Candidate("a ", "test", f" {uuid.uuid4().hex[:8]}", "en", ("a check",))
    try:
        return scorer.score([harmless])[0].model_version
    except JointEDIError:
        raise
    except Exception as crash:
        raise ScorerUnavailable(f"The model fails on any input ({type(crash).__name__}); restart it.") from None
