"""What becomes of a record: judged, skipped as no post, or failed; and the effects that follow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jointedi_core.detector import Occurrence
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import Reading
from jointedi_core.post import Delete, Edit
from jointedi_core.retraction import Retraction
from jointedi_core.scorer import Judgement
from jointedi_core.wording import counted

# Work is counted in candidates. This much text counts as one.
_CHARACTERS_A_CANDIDATE = 1_000
# What a record counts for even if it is empty.
_WORK_OF_A_RECORD = 0.1


class Failure(NamedTuple):
    """The record could not be judged. The stream makes a dead letter of it, and `scan` a line on stderr."""

    reason: str


Effect = Flag | Retraction | Failure


@dataclass(slots=True)
class Outcome:
    """Of one record, which may hold several events."""

    reading: Reading
    # Why the record could not be judged, if it could not.
    problem: str = ""
    occurrences: Sequence[Occurrence] = ()
    judgements: Sequence[Judgement] = ()
    flags: Sequence[Flag] = ()
    samples: Sequence[Flag] = ()
    # How many of its posts were judged in part, and how many had a term in a language that we do not cover.
    cut_short: int = 0
    other_language: int = 0

    @property
    def retractions(self) -> list[Retraction]:
        """An edit that could not be judged withdraws nothing, or a bad edit would clear a post."""
        changes = [
            event
            for event in self.reading.events
            if isinstance(event, Delete) or (isinstance(event, Edit) and not self.problem)
        ]
        if not changes:
            return []
        raised = defaultdict(list)
        for flag in self.flags:
            raised[flag.post_id, flag.source.get("item")].append(flag.flag_id)
        return [Retraction.of(event, tuple(raised[event.id, event.source.get("item")])) for event in changes]

    @property
    def effects(self) -> list[Effect]:
        """In the order in which to publish them."""
        if self.problem:
            return [*self.retractions, Failure(self.problem)]
        return [*self.retractions, *self.flags, *self.samples]

    @property
    def work(self) -> float:
        """What it costs to hold and judge, in candidates."""
        return len(self.occurrences) + self.reading.characters / _CHARACTERS_A_CANDIDATE + _WORK_OF_A_RECORD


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
        return f"{counted(self.records, 'record')}: {outcomes}. {counted(self.flags, 'flag')}.{notes}"

    def add(self, outcome: Outcome) -> None:
        self.records += 1
        self.flags += len(outcome.flags)
        if outcome.problem:
            self.failed += 1
        elif outcome.reading.posts:
            self.judged += 1
            self.candidates += len(outcome.occurrences)
            self.cut_short += outcome.cut_short
            self.other_language += outcome.other_language
        else:
            self.skipped += 1
