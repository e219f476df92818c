"""Fitting scores and thresholds to dev data."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.models.local import LocalScorer, Logits, calibrated
from jointedi_core.models.manifest import STANDARDS, Calibration
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.splits import OrdinaryPosts
from jointedi_training.evaluation.metrics import point_for_precision, precision_recall_curve, scores

# The stream's threshold allows so many false flags per 1,000 ordinary dev posts or, with none to count on,
# gives this precision.
FALSE_FLAGS_PER_1000 = 1.5
STREAM_PRECISION = 0.92
_LOWEST_THRESHOLD = 0.3
_HIGHEST_THRESHOLD = 0.9
_FEWEST_OF_EACH_SENSE = 20


def calibrate(scorer: LocalScorer, dev: Sequence[Example], ordinary: Mapping[Language, OrdinaryPosts]) -> None:
    """Sets the calibration and the dev scores in the scorer's manifest."""
    for standard in STANDARDS:
        for language in LANGUAGES:
            group = [e for e in dev if (e.candidate.standard, e.candidate.language) == (standard, language)]
            euphemistic = np.array([example.euphemistic for example in group], bool)
            if min(euphemistic.sum(), (~euphemistic).sum()) < _FEWEST_OF_EACH_SENSE:
                continue
            logits = scorer.logits([example.candidate for example in group])
            calibration = scorer.manifest.calibration[standard][language] = _fit(logits, euphemistic)
            if standard == "stream":
                curve = precision_recall_curve(1 - calibrated(logits, calibration)[:, 0], euphemistic)
                precise = (point_for_precision(curve, STREAM_PRECISION) or curve[-1]).threshold
                needed = _within_budget(scorer, ordinary[language]) if language in ordinary else precise
                calibration.threshold = min(max(round(needed, 2), _LOWEST_THRESHOLD), _HIGHEST_THRESHOLD)
            predicted = [verdict.label for verdict in scorer.verdicts([e.candidate for e in group], logits)]
            f1 = scores([example.label for example in group], predicted).f1
            scorer.manifest.scores[f"dev_joint_f1_{standard}_{language}"] = round(f1, 4)


def _within_budget(scorer: LocalScorer, posts: OrdinaryPosts) -> float:
    """Midway between the scores of the last false flag allowed and the first one too many."""
    false = sorted((verdict.score for verdict in scorer.score(posts.everyday)), reverse=True)
    allowed = int(FALSE_FLAGS_PER_1000 * posts.count / 1000)
    return fmean([1, *false, 0][allowed : allowed + 2] or [0])


def _fit(logits: Logits, euphemistic: np.ndarray) -> Calibration:
    def log_loss(calibration: Calibration) -> float:
        literal = calibrated(logits, calibration)[:, 0].clip(1e-6, 1 - 1e-6)
        return float(-np.log(np.where(euphemistic, 1 - literal, literal)).mean())

    grid = (
        Calibration(temperature=temperature / 10, literal_bias=bias / 10)
        for temperature in range(5, 41)
        for bias in range(-25, 26)
    )
    return min(grid, key=log_loss)
