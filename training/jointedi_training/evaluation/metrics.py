"""The paper's metric, and the others that need only labels and scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jointedi_core.categories import LITERAL

_RESAMPLES = 2000
_BINS = 10


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def share(outcomes: Sequence[bool]) -> float:
    """0 of none."""
    return sum(outcomes) / max(1, len(outcomes))


def _outcomes(truth: Sequence[str], predicted: Sequence[str], joint: bool) -> NDArray[np.float64]:
    """Per row: right, flagged, due. Jointly, a wrong category is both a false flag and a miss."""
    rows = [
        (LITERAL not in (true, said) and (true == said or not joint), said != LITERAL, true != LITERAL)
        for true, said in zip(truth, predicted, strict=True)
    ]
    return np.array(rows, np.float64).reshape(-1, 3)


def scores(truth: Sequence[str], predicted: Sequence[str], *, joint: bool = True) -> Scores:
    right, flagged, due = _outcomes(truth, predicted, joint).sum(axis=0).tolist()
    return Scores(right / max(flagged, 1), right / max(due, 1), 2 * right / max(flagged + due, 1))


def f1_interval(truth: Sequence[str], predicted: Sequence[str], *, joint: bool = True) -> tuple[float, float]:
    """95%, by a seeded bootstrap over rows."""
    kinds, counts = np.unique(_outcomes(truth, predicted, joint), axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(truth), counts / len(truth), _RESAMPLES) @ kinds
    low, high = np.percentile(2 * drawn[:, 0] / np.maximum(drawn[:, 1] + drawn[:, 2], 1), [2.5, 97.5])
    return float(low), float(high)


def detection_macro_f1(truth: Sequence[str], predicted: Sequence[str]) -> float:
    """The mean of F1 for finding euphemisms and F1 for finding everyday uses."""
    return (scores(truth, predicted, joint=False).f1 + scores(_inverted(truth), _inverted(predicted)).f1) / 2


def _inverted(labels: Sequence[str]) -> list[str]:
    return ["everyday" if label == LITERAL else LITERAL for label in labels]


class Bin(NamedTuple):
    mean_score: float
    share_euphemistic: float
    rows: int


def calibration_bins(score: ArrayLike, euphemistic: ArrayLike) -> list[Bin]:
    score, euphemistic = np.asarray(score), np.asarray(euphemistic)
    index = np.minimum((score * _BINS).astype(int), _BINS - 1)
    members = [index == number for number in np.unique(index)]
    return [Bin(float(score[rows].mean()), float(euphemistic[rows].mean()), int(rows.sum())) for rows in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    return sum(abs(score - share) * rows for score, share, rows in bins) / max(1, sum(bin.rows for bin in bins))


class CurvePoint(NamedTuple):
    threshold: float
    precision: float
    recall: float


def precision_recall_curve(score: ArrayLike, euphemistic: ArrayLike) -> list[CurvePoint]:
    """Of detection, at each distinct score, lowest first."""
    order = np.argsort(-np.asarray(score), kind="stable")
    score, right = np.asarray(score)[order], np.cumsum(np.asarray(euphemistic)[order])
    last_of_each = np.flatnonzero(np.diff(score, append=-1))
    return [
        CurvePoint(float(score[at]), float(right[at] / (at + 1)), float(right[at] / max(1, right[-1])))
        for at in last_of_each[::-1]
    ]


def point_for_precision(curve: Sequence[CurvePoint], wanted: float) -> CurvePoint | None:
    return next((point for point in curve if point.precision >= wanted), None)


def highest_score_barred(mistakes: Sequence[float], allowed: int) -> float:
    """No more than `allowed` of these scores are above it. Scores that tie across the limit are all barred."""
    return max(sorted(mistakes, reverse=True)[allowed:], default=0)


def area_under_curve(score: ArrayLike, positive: ArrayLike) -> float:
    """The chance that a positive row scores above a negative one, a tie counting half."""
    score, positive = np.asarray(score), np.asarray(positive, bool)
    gaps = score[positive, None] - score[~positive]
    return float(np.mean((np.sign(gaps) + 1) / 2)) if gaps.size else 0.5
