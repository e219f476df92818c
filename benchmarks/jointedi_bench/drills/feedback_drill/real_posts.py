"""What 200 verdicts do for recall on other real posts, over several draws. The network judges each match once."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from jointedi_bench.drills.checks import Check
from jointedi_core.adjusting.adjustment import Adjustment, shifted
from jointedi_core.adjusting.evidence import Witness
from jointedi_core.adjusting.fitting import fit_adjustment
from jointedi_core.categories import LITERAL
from jointedi_core.context import context_bounds
from jointedi_core.detector import Detector
from jointedi_core.feedback.records import Feedback
from jointedi_core.models.calibrator import UNSEEN, Uses
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.loading import load_scorer
from jointedi_core.neighbours import judge
from jointedi_core.scorer import Candidate, Judgement
from jointedi_training.calibration import answer_each_once, count_uses
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.example import UNSURE
from jointedi_training.datasets.sources import PublicPost
from jointedi_training.datasets.spans import LabelledSpan, match_of, stream_examples

_VERDICTS, _REVIEWERS, _DRAWS = 200, 4, 100
_SHARE_OF_FLAGS = 0.8
# None of their posts trained the network. The first two are English.
_SOURCES = ("tweeteval", "tweeteval-hate", "smp2020", "weibo2018")
# Changes in recall, on average over the draws. The first is only reported, and a check fails below the second.
_AIM, _NO_HARM = 0.05, -0.005
# Too few for the account to be doubted.
_ATTACKED_TERMS = 4
Labelled = Sequence[tuple[PublicPost, LabelledSpan]]


class _Row(NamedTuple):
    post_id: str
    span: LabelledSpan
    candidate: Candidate
    judgement: Judgement

    @property
    def is_coded(self) -> bool:
        return self.span.label != LITERAL


class _Change(NamedTuple):
    """In recall, over the draws."""

    mean: float
    deviation: float

    def __str__(self) -> str:
        return f"{self.mean:+.3f} ± {self.deviation:.3f}"


def real_post_checks(data: Path) -> Iterator[Check]:
    scorer = load_scorer()
    assert isinstance(scorer, CompactScorer)
    answer_each_once(scorer)
    detector, labelled, bundled_uses = Detector(scorer), public_spans(data), scorer.term_uses
    for source in _SOURCES:
        own = [(post, span) for post, span in labelled if post.source == source]
        counted = count_uses(list(stream_examples((s for post, s in own if post.part != "test"), detector.lexicon)))
        # As on a platform that is new to the model, it has not counted how the terms are used there.
        scorer.term_uses = {
            term: Uses(*(max(0, whole - part) for whole, part in zip(uses, counted.get(term, UNSEEN), strict=True)))
            for term, uses in bundled_uses.items()
        }
        yield from _checks(source, _Trial(detector, _judged(detector, own)))


def _checks(source: str, trial: "_Trial") -> Iterator[Check]:
    dealt = trial.change(_as_dealt)
    reached = "reaches" if dealt.mean >= _AIM else "is short of"
    said = f"{source}, {len(trial.rows):,} matches: {_VERDICTS} verdicts"
    yield dealt.mean >= _NO_HARM, f"{said} change recall at equal false flags by {dealt}, which {reached} {_AIM}"
    alone = trial.change(_wrong)
    beside = trial.change(lambda pool: _as_dealt(pool) + _wrong(pool))
    yield (
        min(alone.mean, beside.mean - dealt.mean) >= _NO_HARM,
        f"{_VERDICTS} wrong ones from one account change it by {alone} alone, and by {beside} with the others",
    )
    print(f"{'':6}aimed at the {_ATTACKED_TERMS} commonest terms, by {trial.change(_wrong_on_few_terms)}")


def _judged(detector: Detector, labelled: Labelled) -> list[_Row]:
    """Only matches whose flag the score decides."""
    matched = [
        (post.id, span, match.question(span.text))
        for post, span in labelled
        if span.label != UNSURE
        and (match := match_of(span, detector.lexicon))
        and not any(entry.always or entry.severity == "plain" for entry in match.entries)
    ]
    judgements = judge(detector.scorer, [question for *_, question in matched])
    return [
        _Row(post_id, span, question.in_sentence(), judgement)
        for (post_id, span, question), judgement in zip(matched, judgements, strict=True)
    ]


class _Trial:
    """Each draw splits the posts in two. Verdicts come from one half, and recall is measured on the other."""

    def __init__(self, detector: Detector, rows: list[_Row]) -> None:
        self.rows = rows
        self._witness = Witness(detector)

    def change(self, review: Callable[[list[_Row]], list[Feedback]]) -> _Change:
        changes = [self._draw(random.Random(seed), review) for seed in range(_DRAWS)]
        return _Change(fmean(changes), stdev(changes))

    def _draw(self, rng: random.Random, review: Callable[[list[_Row]], list[Feedback]]) -> float:
        posts = sorted({row.post_id for row in self.rows})
        reviewed = set(rng.sample(posts, len(posts) // 2))
        pool = [row for row in rng.sample(self.rows, len(self.rows)) if row.post_id in reviewed]
        others = [row for row in self.rows if row.post_id not in reviewed]
        fitted = fit_adjustment("bundled", self._witness.evidence(review(pool)))
        false_flags = sum(row.judgement.euphemistic and not row.is_coded for row in others)
        before, after = (_recall(others, each, false_flags) for each in (Adjustment(model="bundled"), fitted))
        return after - before if fitted.passed else 0


def _recall(rows: list[_Row], adjustment: Adjustment, false_flags: int) -> float:
    def score(row: _Row) -> float:
        offset = adjustment.offset_for(row.candidate, row.judgement)
        return shifted(row.judgement.score, offset) if offset else row.judgement.score

    one_too_many = sorted((score(row) for row in rows if not row.is_coded), reverse=True)[false_flags]
    return fmean(score(row) > one_too_many for row in rows if row.is_coded)


def _mostly_flags(pool: list[_Row]) -> list[_Row]:
    """Samples make up for flags that the pool lacks."""
    flags = [row for row in pool if row.judgement.euphemistic][: int(_SHARE_OF_FLAGS * _VERDICTS)]
    return (flags + [row for row in pool if not row.judgement.euphemistic])[:_VERDICTS]


def _as_dealt(pool: list[_Row]) -> list[Feedback]:
    """Right verdicts, by each reviewer in turn."""
    rows = _mostly_flags(pool)
    return [_verdict(row, f"reviewer {number % _REVIEWERS}", row.is_coded) for number, row in enumerate(rows)]


def _wrong(pool: list[_Row]) -> list[Feedback]:
    return [_verdict(row, "wrong", not row.is_coded) for row in _mostly_flags(pool[::-1])]


def _wrong_on_few_terms(pool: list[_Row]) -> list[Feedback]:
    flagged = Counter(row.candidate.listed_as for row in pool if row.judgement.euphemistic)
    terms = dict(flagged.most_common(_ATTACKED_TERMS))
    return _wrong([row for row in pool if row.candidate.listed_as in terms])


def _verdict(row: _Row, reviewer: str, is_coded: bool) -> Feedback:
    span = row.span
    left, right = context_bounds(span.text, span.start, span.end)
    said = {"verdict": "euphemistic", "category": row.judgement.category} if is_coded else {"verdict": "literal"}
    where = {"start": span.start, "end": span.end, "sentence": span.text[left:right], "sentence_start": left}
    return Feedback.model_validate(
        {"reviewer": reviewer, "reviewed_at": datetime.now(UTC), "post_id": row.post_id} | said | where
    )
