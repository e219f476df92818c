"""The offsets that verdicts call for, and whether they hold up on verdicts that they were not fitted to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from jointedi_core.adjusting.adjustment import Adjustment, Shift, Subjects

# All in log-odds.
MOST_BY_ONE_REVIEWER = 1.0
# Where no other reviewer pulls the term the same way.
MOST_ALONE = 0.5
MOST_BY_ALL = 4.0
MOST_FOR_A_KIND = 1.5
# Steps of the search for one sort of offset, and passes over all the sorts.
_HALVINGS, _ROUNDS = 10, 6
# In distinct verdicts by different reviewers. With less, an offset counts as having one reviewer alone behind it.
_MORE_THAN_ONE = 1.5
# People report what was missed and never what was rightly passed over, so a report says little of a rate.
_WEIGHT_OF_A_REPORT = 0.25
_FEWEST_TERMS_TO_DOUBT = 5
_FOLDS = 5
Numbers = NDArray[np.floating]


class _Prior(NamedTuple):
    """What is believed of one sort of offset before any verdict, and how far verdicts may take it."""

    variance: float
    most_by_all: float
    most_alone: float
    # Of the terms that it bears on: how many must have verdicts, and how many of those must pull the same way.
    fewest_terms: int = 1
    fewest_agreeing: int = 1


_OF_A_TERM = _Prior(3, MOST_BY_ALL, MOST_ALONE)
_OF_A_KIND = _Prior(1.2, MOST_FOR_A_KIND, most_alone=0, fewest_agreeing=3)
# How much more or less the team confirms than the model expects, whatever the term. It is fitted so that it is not
# put down to the terms that were reviewed. It is never applied: that would only move the team's threshold.
_OF_THE_TEAM = _Prior(3, 2, MOST_ALONE, fewest_terms=20)


class Evidence(NamedTuple):
    """One verdict, beside what the model said with no offset."""

    subjects: Subjects
    log_odds: float
    is_coded: bool
    reviewer: str
    # Verdicts on a term count as one if they share either: the words next to it, or the post's author.
    wording: str
    author: str | None = None
    is_reported_miss: bool = False
    # The moderator's decision that gave it, or else its post. Verdicts that share it count as one for a kind.
    case: str | None = None

    @property
    def term(self) -> str:
        return self.subjects.term


def fit_adjustment(model: str, evidence: Sequence[Evidence]) -> Adjustment:
    """A logistic regression with an offset for each term and each kind of term, which takes the score as given.

    Moderators see mostly flags. That is a choice by score, which does not bias such a fit.
    """
    doubted = _doubted_reviewers(evidence)
    kept = [each for each in evidence if each.reviewer not in doubted]
    if not kept:
        return Adjustment(model=model, doubted=doubted)
    table = _Table(kept)
    counts = Counter((name, each.is_coded) for each in kept for name in each.subjects)
    shifts = {
        name: Shift(offset=stepped, coded=counts[name, True], everyday=counts[name, False])
        for name, offset in table.offsets().items()
        if (stepped := round(offset, 1))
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


class _Factor:
    """One sort of offset, of which each verdict bears on one at most. A voice is one reviewer on one such offset."""

    def __init__(self, names: Sequence[str], evidence: Sequence[Evidence], prior: _Prior) -> None:
        self._prior = prior
        self.names, self.place = np.unique(names, return_inverse=True)
        self._voice, self._place_of_voice = self._split_by([each.reviewer for each in evidence])
        self._term, self._place_of_term = self._split_by([each.term for each in evidence])
        self._is_free = (self.names != "") & (np.bincount(self._place_of_term) >= prior.fewest_terms)
        self._is_coded = np.array([each.is_coded for each in evidence])
        uses = list(zip(names, evidence, strict=True))
        cases = Counter((name, case) for name, case, _ in {(name, e.case, e.term) for name, e in uses if e.case})
        authors = Counter((name, each.author) for name, each in uses if each.author)
        # For each verdict, among those on the same offset: how many terms its case has, and verdicts its author.
        self._terms_of_case = np.array([cases[name, each.case or ""] or 1 for name, each in uses])
        self._verdicts_of_author = np.array([authors[name, each.author or ""] or 1 for name, each in uses])

    def _split_by(self, labels: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Numbers each pair of an offset and a label. Gives each verdict's pair, and each pair's offset."""
        _, label = np.unique(labels, return_inverse=True)
        pairs, pair = np.unique(label * len(self.names) + self.place, return_inverse=True)
        return pair, pairs % len(self.names)

    def offsets(self, log_odds: Numbers, weights: Numbers) -> Numbers:
        """The likeliest offset for each name under the prior, found by bisection within its reach."""
        surprises = self._surprises(log_odds, weights)
        low, high = -self._reach(-surprises, weights), self._reach(surprises, weights)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            # No voice pulls harder than one wholly unexpected verdict.
            pulls = np.bincount(self._voice, self._surprises(log_odds + middle[self.place], weights)).clip(-1, 1)
            pull = self._prior.variance * np.bincount(self._place_of_voice, pulls)
            low, high = np.where(pull >= middle, middle, low), np.where(pull <= middle, middle, high)
        return self._is_free * (low + high) / 2

    def _surprises(self, log_odds: Numbers, weights: Numbers) -> Numbers:
        """The gradient that each verdict contributes."""
        return weights * (self._is_coded - 1 / (1 + np.exp(-log_odds)))

    def _reach(self, surprises: Numbers, weights: Numbers) -> Numbers:
        """The largest offset in the direction of positive `surprises`.

        It grows with the voices that pull that way, each counted by its distinct verdicts.
        A wave is one verdict in all, however many reviewers judged it and however many terms it holds.
        """
        distinct = np.minimum(weights / self._terms_of_case, 1 / self._verdicts_of_author)
        own_verdicts = np.bincount(self._voice, distinct).clip(max=1)
        support = np.bincount(self._place_of_voice, (np.bincount(self._voice, surprises) > 0) * own_verdicts)
        reach = np.where(support < _MORE_THAN_ONE, self._prior.most_alone, MOST_BY_ONE_REVIEWER * support)
        agreeing = np.bincount(self._place_of_term, np.bincount(self._term, surprises) > 0)
        return (agreeing >= self._prior.fewest_agreeing) * reach.clip(max=self._prior.most_by_all)


class _Table:
    """Evidence as columns."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        terms, *kinds = zip(*(each.subjects for each in evidence), strict=True)
        self._team = _Factor(["all"] * len(evidence), evidence, _OF_THE_TEAM)
        self._applied = [_Factor(each, evidence, _OF_A_KIND) for each in kinds] + [_Factor(terms, evidence, _OF_A_TERM)]
        self._log_odds = np.array([each.log_odds for each in evidence], float)
        self._is_coded = np.array([each.is_coded for each in evidence])
        self._fold = np.array([crc32(each.wording.encode()) % _FOLDS for each in evidence])
        self._weights = _weights(evidence)

    def offsets(self) -> dict[str, float]:
        fitted = self._fitted(self._weights)
        return {
            name: offset
            for factor in self._applied
            for name, offset in zip(factor.names.tolist(), fitted[factor].tolist(), strict=True)
        }

    def _fitted(self, weights: Numbers) -> dict[_Factor, Numbers]:
        """Coordinate descent: each sort of offset is fitted in turn, with the others held still."""
        fitted: dict[_Factor, Numbers] = {}
        for factor in _ROUNDS * [self._team, *self._applied]:
            others = sum(offsets[other.place] for other, offsets in fitted.items() if other is not factor)
            fitted[factor] = factor.offsets(self._log_odds + others, weights)
        return fitted

    def held_out_gain(self) -> float:
        """The share by which the log loss falls, when each verdict is predicted with offsets fitted to the others."""
        plain, shifted = self._log_odds.copy(), self._log_odds.copy()
        for fold in range(_FOLDS):
            is_out = self._fold == fold
            weights = self._weights * ~is_out
            plain[is_out] += self._team.offsets(self._log_odds, weights)[0]
            shifted[is_out] += sum(offsets[factor.place[is_out]] for factor, offsets in self._fitted(weights).items())
        return round(1 - self._loss(shifted) / self._loss(plain), 4)

    def _loss(self, log_odds: Numbers) -> float:
        return float(self._weights @ np.logaddexp(0, np.where(self._is_coded, -log_odds, log_odds)))


def _weights(evidence: Sequence[Evidence]) -> Numbers:
    """Verdicts on one term with the same wording, or the same author, share the weight of one."""
    wordings = Counter((each.term, each.wording) for each in evidence)
    authors = Counter((each.term, each.author) for each in evidence if each.author)
    return np.array(
        [
            (_WEIGHT_OF_A_REPORT if each.is_reported_miss else 1)
            / max(wordings[each.term, each.wording], authors[each.term, each.author or ""])
            for each in evidence
        ]
    )
