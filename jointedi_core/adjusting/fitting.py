"""The offsets that verdicts call for, and whether they hold up on verdicts that they were not fitted to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from jointedi_core.adjusting.adjustment import Adjustment, Shift

# All in log-odds. Before any verdict, an offset is believed to be 0 with this variance.
_VARIANCE = 1.0
MOST_BY_ONE_REVIEWER = 1.0
# Where no other reviewer pulls the term the same way.
MOST_ALONE = 0.5
MOST_BY_ALL = 4.0
_STEP = 0.1
_HALVINGS = 12
# People report what was missed and never what was rightly passed over, so a report says little of a rate.
_WEIGHT_OF_A_REPORT = 0.25
_FEWEST_TERMS_TO_DOUBT = 5
_FOLDS = 5
Numbers = NDArray[np.floating]


class Evidence(NamedTuple):
    """One verdict, beside what the model said with no offset."""

    term: str
    log_odds: float
    is_coded: bool
    reviewer: str
    # Verdicts on a term count as one if they share either: the words next to it, or the post's author.
    wording: str
    author: str | None = None
    is_reported_miss: bool = False


def fit_adjustment(model: str, evidence: Sequence[Evidence]) -> Adjustment:
    """A logistic regression for each term, on what the model's score leaves unexplained.

    Moderators see mostly flags. That is a choice by score, which does not bias a fit that takes the score as given.
    """
    doubted = _doubted_reviewers(evidence)
    kept = [each for each in evidence if each.reviewer not in doubted]
    if not kept:
        return Adjustment(model=model, doubted=doubted)
    table = _Table(kept)
    counts = Counter((each.term, each.is_coded) for each in kept)
    offsets = (table.offsets(table.weights) / _STEP).round() * _STEP
    shifts = {
        term: Shift(offset=round(offset, 1), coded=counts[term, True], everyday=counts[term, False])
        for term, offset in zip(table.terms.tolist(), offsets.tolist(), strict=True)
        if offset
    }
    return Adjustment(model=model, shifts=shifts, verdicts=len(kept), doubted=doubted, gain=table.held_out_gain())


def _doubted_reviewers(evidence: Sequence[Evidence]) -> list[str]:
    """Those who contradict the model on most of many terms, unless most of the team does."""
    agreements: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for each in evidence:
        if not each.is_reported_miss:
            agreements[each.reviewer][each.term].append(each.is_coded == (each.log_odds > 0))
    wide = {name: terms for name, terms in agreements.items() if len(terms) >= _FEWEST_TERMS_TO_DOUBT}
    contrary = sorted(name for name, terms in wide.items() if fmean(map(fmean, terms.values())) < 0.5)
    return contrary if len(contrary) <= max(1, len(wide) / 2) else []


class _Table:
    """Evidence as columns. A voice is one reviewer on one term."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self.terms, self._term = np.unique([each.term for each in evidence], return_inverse=True)
        _, reviewer = np.unique([each.reviewer for each in evidence], return_inverse=True)
        voices, self._voice = np.unique(reviewer * len(self.terms) + self._term, return_inverse=True)
        self._term_of_voice = voices % len(self.terms)
        self._log_odds = np.array([each.log_odds for each in evidence], float)
        self._is_coded = np.array([each.is_coded for each in evidence])
        self._fold = np.array([crc32(each.wording.encode()) % _FOLDS for each in evidence])
        self.weights = _weights(evidence)

    def offsets(self, weights: Numbers) -> Numbers:
        """Where the verdicts' pull equals the pull back to 0. Each voice's pull is capped."""
        caps = self._caps(weights)
        low, high = np.full(len(self.terms), -MOST_BY_ALL), np.full(len(self.terms), MOST_BY_ALL)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            pull = np.bincount(self._term_of_voice, self._pulls(weights, middle).clip(-caps, caps))
            low, high = np.where(pull >= middle, middle, low), np.where(pull <= middle, middle, high)
        return (low + high) / 2

    def _pulls(self, weights: Numbers, offsets: Numbers) -> Numbers:
        surprises = self._is_coded - 1 / (1 + np.exp(-self._log_odds - offsets[self._term]))
        return _VARIANCE * np.bincount(self._voice, weights * surprises)

    def _caps(self, weights: Numbers) -> Numbers:
        ways = np.sign(self._pulls(weights, np.zeros(len(self.terms)))).astype(int)
        _, side, voices = np.unique(3 * self._term_of_voice + ways, return_inverse=True, return_counts=True)
        return np.where(voices[side] > 1, MOST_BY_ONE_REVIEWER, MOST_ALONE)

    def held_out_gain(self) -> float:
        """The share by which the log loss falls, when each verdict is predicted with offsets fitted to the others."""
        shifted = self._log_odds.copy()
        for fold in range(_FOLDS):
            is_out = self._fold == fold
            shifted[is_out] += self.offsets(self.weights * ~is_out)[self._term[is_out]]
        return round(1 - self._loss(shifted) / self._loss(self._log_odds), 4)

    def _loss(self, log_odds: Numbers) -> float:
        return float(self.weights @ np.logaddexp(0, np.where(self._is_coded, -log_odds, log_odds)))


def _weights(evidence: Sequence[Evidence]) -> Numbers:
    wordings = Counter((each.term, each.wording) for each in evidence)
    authors = Counter((each.term, each.author) for each in evidence if each.author)
    return np.array(
        [
            (_WEIGHT_OF_A_REPORT if each.is_reported_miss else 1)
            / max(wordings[each.term, each.wording], authors[each.term, each.author or ""])
            for each in evidence
        ]
    )
