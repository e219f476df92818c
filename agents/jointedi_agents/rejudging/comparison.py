"""What a challenger would change. `compare --json` prints a Comparison, and docs/changes.md describes each field."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from jointedi_agents.rejudging.worksheet import Worksheet
from jointedi_core.feedback.database import key_of
from jointedi_core.feedback.records import Feedback
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import URGENT_PRIORITY, Flag
from jointedi_core.inputs.reader import Reading
from jointedi_core.limits import RETRAINING_VERDICTS
from jointedi_core.outcome import Tally
from jointedi_core.pipeline import Pipeline
from jointedi_core.post import Post

IN_SERVICE, CHALLENGER = "in_service", "challenger"


@dataclass
class Load:
    flags: int = 0
    coded: int = 0
    urgent: int = 0
    # A term in a sentence counts once, however many posts repeat it. The review desk groups near-copies too.
    distinct_coded: int = 0


@dataclass
class Agreement:
    """Of the spans that moderators found coded, and of those that they found literal, how many are flagged."""

    coded: int = 0
    coded_flagged: int = 0
    literal: int = 0
    literal_flagged: int = 0


@dataclass
class Side:
    model_version: str
    lexicon_version: str
    load: Load = field(default_factory=Load)
    verdicts: Agreement = field(default_factory=Agreement)


@dataclass
class Change:
    in_service: int = 0
    candidate: int = 0
    gained: int = 0
    lost: int = 0

    def add(self, before: bool, after: bool) -> None:
        self.in_service += before
        self.candidate += after
        self.gained += after and not before
        self.lost += before and not after


@dataclass
class Comparison:
    schema: int
    posts: Tally
    in_service: Side
    # The challenger, under the name that the JSON and the options give it.
    candidate: Side
    flags: Change
    # Only those that gain or lose, the most changed first.
    by_term: dict[str, Change]
    by_area: dict[str, Change]
    gained_examples: list[Flag]
    lost_examples: list[Flag]


class _Examples:
    """The most urgent flag of each term, and then the second of each, so that one busy term hides no other."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._by_term: defaultdict[str, list[Flag]] = defaultdict(list)

    def add(self, flag: Flag) -> None:
        kept = self._by_term[flag.term]
        if all(flag.sentence != other.sentence for other in kept):
            kept[:] = heapq.nlargest(self._most, [*kept, flag], key=lambda each: each.rank)

    def chosen(self) -> list[Flag]:
        placed = [(place, flag) for kept in self._by_term.values() for place, flag in enumerate(kept)]
        best = heapq.nsmallest(self._most, placed, key=lambda pair: (pair[0], -pair[1].rank))
        return sorted((flag for _, flag in best), key=lambda flag: -flag.rank)


def compare_sides(
    worksheet: Worksheet, posts: Tally, pipelines: Mapping[str, Pipeline], store: FeedbackStore, examples: int
) -> Comparison:
    """`worksheet` holds what IN_SERVICE and CHALLENGER found. Flags that are withdrawn or erased count for neither."""
    verdicts = store.agreed(RETRAINING_VERDICTS)
    sides = {
        name: Side(each.detector.scorer.version, each.detector.lexicon.version, verdicts=_agreement(each, verdicts))
        for name, each in pipelines.items()
    }
    total, gained, lost = Change(), _Examples(examples), _Examples(examples)
    by_term: defaultdict[str, Change] = defaultdict(Change)
    by_area: defaultdict[str, Change] = defaultdict(Change)
    for found in worksheet.found():
        standing = {name: flag for name, flag in found.items() if flag}
        if not standing or store.erasures.cover(flag := next(iter(standing.values()))):
            continue
        before, after = standing.get(IN_SERVICE), standing.get(CHALLENGER)
        for change in (total, by_term[flag.term]):
            change.add(bool(before), bool(after))
        # A flag that moves to another area is lost to one and gained by the other.
        for area in {each.area for each in standing.values()}:
            by_area[area].add(bool(before and before.area == area), bool(after and after.area == area))
        if len(standing) == 1:
            (gained if after else lost).add(flag)
        for name, each in standing.items():
            _add_to_load(sides[name].load, name, each, worksheet)
    changes = _most_changed(by_term.items()), _most_changed(by_area.items())
    return Comparison(1, posts, sides[IN_SERVICE], sides[CHALLENGER], total, *changes, gained.chosen(), lost.chosen())


def _add_to_load(load: Load, side: str, flag: Flag, worksheet: Worksheet) -> None:
    load.flags += 1
    load.urgent += flag.rank >= URGENT_PRIORITY
    if flag.severity != "polite":
        load.coded += 1
        load.distinct_coded += worksheet.is_first(
            key_of(side, flag.sentence, flag.start - flag.sentence_start, flag.term)
        )


def _most_changed(changes: Iterable[tuple[str, Change]]) -> dict[str, Change]:
    changed = [(name, change) for name, change in changes if change.gained or change.lost]
    return dict(sorted(changed, key=lambda pair: (-pair[1].gained - pair[1].lost, pair[0])))


def _agreement(pipeline: Pipeline, verdicts: Sequence[Feedback]) -> Agreement:
    agreement = Agreement()
    readings = (Reading((Post(verdict.post_id, {"text": verdict.sentence}),)) for verdict in verdicts)
    for verdict, outcome in zip(verdicts, pipeline.process(readings), strict=True):
        start, end = verdict.start - verdict.sentence_start, verdict.end - verdict.sentence_start
        flagged = any(flag.start < end and start < flag.end for flag in outcome.flags)
        if verdict.verdict == "euphemistic":
            agreement.coded += 1
            agreement.coded_flagged += flagged
        else:
            agreement.literal += 1
            agreement.literal_flagged += flagged
    return agreement
