"""Fitting a compact model's calibrators to rows that did not train it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.detector import Detector, Occurrence
from jointedi_core.intents import STANCES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import (
    UNSEEN,
    Calibrator,
    Features,
    Uses,
    counted_as,
    features,
    log_odds_of,
    uses_of,
)
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.local import Logits
from jointedi_core.models.manifest import STANDARDS, Manifest
from jointedi_core.policy import Ruling
from jointedi_core.post import Post
from jointedi_core.risk_screen import RiskScreen
from jointedi_core.scorer import Candidate, Judgement
from jointedi_training.datasets.dev_posts import DevPost
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.sources import ORDINARY_SOURCES
from jointedi_training.evaluation.judged import judgements_of
from jointedi_training.evaluation.metrics import point_for_precision, precision_recall_curve, scores

# Budgets, per 1,000 ordinary posts. An alarm is a flag of a person at risk.
FALSE_FLAGS = {"en": 1.9, "zh": 2.0}
ALARMS = 1.9
# The false flags that may be alarms. Chinese says "I want to die" lightly far more often.
FALSE_ALARMS = {"en": 1.05, "zh": 1.3}
# Where there are no ordinary posts to count on, the threshold gives this precision.
STREAM_PRECISION = 0.92
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.3, 0.95
_FEWEST_OF_EACH_SENSE = 20
# Tried in turn until the alarms fit their budget. A higher one would raise alarms that the model finds unlikely.
_RISK_OFFSETS = np.arange(0.25, -5, -0.25).tolist()
# Most false alarms in Chinese are long, rambling sentences. Chosen on dev data.
_RISK_PER_CHARACTER = {"en": 0, "zh": -0.1}
# A risk offset at which no sentence raises an alarm.
_NO_ALARMS = -50
# The share of the budget of alarms that those raised by a term may take.
_TERMS_PART = 0.45
# Towards the weights that change nothing, so that few rows move them little.
_SHRINKAGE = 2.0
_UNCHANGED = Features()


@dataclass
class CalibrationRows:
    """No model trained on `examples` or `ordinary`."""

    examples: list[Example]
    # Random posts, with their matches labelled. False flags and alarms are counted on them.
    ordinary: list[DevPost] = field(default_factory=list)
    # Labelled matches in real posts, from which each term's uses are counted. They may have trained the model.
    real: list[Example] = field(default_factory=list)
    # How much an example counts in the stream's calibrator.
    weight_of: Callable[[Example], float] = lambda _: 1


class _Decided(NamedTuple):
    occurrence: Occurrence
    ruling: Ruling
    # Whether a flag on it would be false.
    is_false: bool


def count_uses(real: Sequence[Example]) -> dict[str, Uses]:
    counts: dict[str, Counter[str]] = {}
    for example in real:
        counts.setdefault(counted_as(example.candidate), Counter()).update(_own_use(example)._asdict())
    return {term: Uses(**own) for term, own in counts.items() if term and any(own.values())}


def calibrate(scorer: CompactScorer, rows: CalibrationRows, lexicon: Lexicon, screen: RiskScreen | None = None) -> None:
    """Sets the scorer's term uses, and the calibrators and dev scores in its manifest."""
    scorer.term_uses = {entry.term: UNSEEN for entry in lexicon.entries} | count_uses(rows.real)
    answer_each_once(scorer)
    counted = set(rows.real)
    for language in LANGUAGES:
        examples = [example for example in rows.examples if example.candidate.language == language]
        coded = sum(example.euphemistic for example in examples)
        if min(coded, len(examples) - coded) < _FEWEST_OF_EACH_SENSE:
            continue
        stream, benchmark, risk = (Calibrator() for _ in range(3))
        for standard, calibrator in zip(STANDARDS, (stream, benchmark, risk), strict=True):
            scorer.manifest.calibration[standard][language] = calibrator
        risk.risk_per_character = _RISK_PER_CHARACTER[language]
        stream.attack_offset = benchmark.attack_offset = _attack_offset(examples, judgements_of(scorer, examples))
        bare = [example.without_meanings() for example in examples]
        benchmark.weights = _weights(bare, judgements_of(scorer, bare), lambda _: UNSEEN, ("bias", "model"))

        def other_uses(example: Example) -> Uses | None:
            """A row's own label must not be among its features."""
            uses = uses_of(example.candidate, scorer.term_uses)
            return Uses(*np.subtract(uses, _own_use(example)).tolist()) if uses and example in counted else uses

        # `new_term` is fitted last, so that its rows also teach the weights that the lexicon's rare terms use.
        said = judgements_of(scorer, examples)
        for free in ([name for name in Features._fields if name != "new_term"], ["new_term"]):
            stream.weights = _weights(examples, said, other_uses, free, rows.weight_of, stream.weights)
        if posts := [post for post in rows.ordinary if post.language == language]:
            set_within_budgets(Detector(scorer, lexicon, screen=screen), posts, scorer.manifest, language)
        else:
            calibrated = [judgement.score for judgement in judgements_of(scorer, examples)]
            curve = precision_recall_curve(calibrated, [example.euphemistic for example in examples])
            stream.threshold = _bounded((point_for_precision(curve, STREAM_PRECISION) or curve[-1]).threshold)
        for name, asked in (("stream", examples), ("benchmark", bare)):
            labels = [judgement.label for judgement in judgements_of(scorer, asked)]
            f1 = scores([example.label for example in asked], labels, joint=False).f1
            scorer.manifest.scores[f"dev_f1_{name}_{language}"] = round(f1, 4)


def _own_use(example: Example) -> Uses:
    everyday = not example.euphemistic
    return Uses(int(example.euphemistic), int(everyday), int(everyday and example.source in ORDINARY_SOURCES))


def answer_each_once(scorer: CompactScorer) -> None:
    """Makes the scorer remember its network's outputs, for judging the same candidates under many calibrators."""
    run, known = scorer.use_outputs, dict[Candidate, Logits]()

    def remembered(candidates: Sequence[Candidate]) -> Logits:
        uses = [candidate.unlisted() for candidate in candidates]
        if new := [use for use in dict.fromkeys(uses) if use not in known]:
            known.update(zip(new, run(new), strict=True))
        return np.stack([known[use] for use in uses])

    scorer.use_outputs = remembered  # type: ignore[method-assign]


def _attack_offset(examples: Sequence[Example], judgements: Sequence[Judgement]) -> float:
    """The shift of `attack` that best fits our labels of intent. The model learns it from wider labels, of harm."""
    known = [(e, each) for e, each in zip(examples, judgements, strict=True) if e.euphemistic and len(e.stances) == 1]
    if len(known) < _FEWEST_OF_EACH_SENSE:
        return 0
    log_odds = np.array([log_odds_of(judgement.stances[STANCES.index("attack")]) for _, judgement in known])
    signs = np.array([1 if "attack" in example.stances else -1 for example, _ in known])
    return round(
        float(minimize_scalar(lambda by: np.logaddexp(0, -signs * (log_odds + by)).sum(), bounds=(-3, 3)).x), 2
    )


def _weights(
    examples: Sequence[Example],
    uncalibrated: Sequence[Judgement],
    uses_for: Callable[[Example], Uses | None],
    free: Sequence[str],
    weight_of: Callable[[Example], float] = lambda _: 1,
    so_far: Features = _UNCHANGED,
) -> Features:
    """A logistic regression, in which only the `free` weights move from where they are `so_far`."""
    known = np.array(
        [
            features(
                log_odds_of(judgement.score),
                example.candidate,
                uses_for(example),
                judgement.categories,
                judgement.stances,
            )
            for example, judgement in zip(examples, uncalibrated, strict=True)
        ]
    )
    truth, start = np.array([example.euphemistic for example in examples]), np.array(so_far, float)

    counts = np.array(list(map(weight_of, examples)))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, moved = known @ weights, weights - start
        loss = counts @ np.logaddexp(0, np.where(truth, -log_odds, log_odds)) + _SHRINKAGE * moved @ moved
        return loss, known.T @ (counts * (expit(log_odds) - truth)) + 2 * _SHRINKAGE * moved

    bounds = [(None, None) if name in free else (at, at) for name, at in zip(Features._fields, start, strict=True)]
    return Features(*minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.round(3).tolist())


def set_within_budgets(detector: Detector, posts: Sequence[DevPost], manifest: Manifest, language: Language) -> None:
    """Sets the language's risk offsets, and then its threshold, which gets the false flags that alarms leave."""
    stream, risk = manifest.calibration["stream"][language], manifest.calibration["risk"][language]
    found = [detector.find(Post(str(place), {"text": post.text})).occurrences for place, post in enumerate(posts)]
    occurrences = [occurrence for own in found for occurrence in own]
    per_post = len(posts) / 1000

    def decided() -> list[_Decided]:
        rulings = detector.rulings(occurrences, detector.score(occurrences))
        return [
            _Decided(each, ruling, posts[int(each.post.id)].is_false_flag(*_span(each), ruling.severity))
            for each, ruling in zip(occurrences, rulings, strict=True)
            if not ruling.barred and (ruling.at_risk or not each.match.is_sentence)
        ]

    # Alarms by a term are right more often than those by a sentence, so they choose first, within a part of the budget.
    risk.risk_offset = _NO_ALARMS
    for calibrator, part in ((stream, _TERMS_PART), (risk, 1)):
        for offset in _RISK_OFFSETS:
            calibrator.risk_offset = offset
            alarms = [each for each in decided() if each.ruling.at_risk]
            is_rare = len({each.occurrence.post.id for each in alarms}) <= part * ALARMS * per_post
            if is_rare and sum(each.is_false for each in alarms) <= part * FALSE_ALARMS[language] * per_post:
                break
    false = sorted(
        (1.0 if each.ruling.at_risk else each.ruling.score for each in decided() if each.is_false), reverse=True
    )
    allowed = int(FALSE_FLAGS[language] * per_post)
    # Midway between the scores of the last false flag allowed and the first one too many.
    stream.threshold = _bounded(fmean([1, *false, 0][allowed : allowed + 2] or [0]))


def _span(occurrence: Occurrence) -> tuple[int, int]:
    return occurrence.match.start, occurrence.match.end


def _bounded(threshold: float) -> float:
    return min(max(round(threshold, 2), _LOWEST_THRESHOLD), _HIGHEST_THRESHOLD)
