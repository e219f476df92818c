"""Fitting the risk screen: a logistic regression on runs of words and characters, with no negative weight."""

import random
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from jointedi_core.categories import Language
from jointedi_core.risk_screen import PASSING, RiskScreen
from jointedi_core.text.folding import Folding
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.sheet import spaced
from jointedi_training.compact.mixture import any_sentence
from jointedi_training.datasets.risk import as_sentence, is_risk
from jointedi_training.datasets.splits import Splits

# Of ordinary posts, the share that has a sentence passed on to the model. In Chinese, more brought only false alarms.
SHARE_PASSED = {"en": 0.03, "zh": 0.02}
_LONGEST_RUN = 3
_FEWEST_USES = 2
_RANDOM_SENTENCES = 60_000
# The first spreads weight over all that a kind of statement has in common, and the second drops what adds little.
_SQUARES_PENALTY, _SUM_PENALTY = 1.0, 0.3
_WEIGHT_OF_RISK = 10
_HAN_RUN = re.compile(f"[{HAN_RANGE}]+")


def fit_screen(splits: Splits, language: Language, ordinary: Sequence[str]) -> dict[str, float]:
    """Weights for one language, scaled so that SHARE_PASSED of the `ordinary` posts pass."""
    rng = random.Random(0)
    labelled = [*splits.risk, *filter(None, map(as_sentence, splits.written + splits.real))]
    at_risk = {e.candidate.term for e in labelled if e.candidate.asks_risk and is_risk(e.stances)}
    # These weigh little in the fit, so denials and jokes pass the screen. The model tells them apart.
    others = [e.candidate.term for e in labelled if e.candidate.asks_risk and not is_risk(e.stances)]
    posts = rng.sample(splits.unlabelled, min(len(splits.unlabelled), _RANDOM_SENTENCES))
    others += [any_sentence(post.text, rng).candidate.term for post in posts]
    weights = _fitted([_runs_in(text, language) for text in sorted(at_risk)], [_runs_in(t, language) for t in others])

    screen = RiskScreen(weights)
    highest = [max(screen.scored(Folding([text]), 1).get(0, [(0.0,)]))[0] for text in ordinary]
    passing = max(1, float(np.quantile(highest, 1 - SHARE_PASSED[language])))
    return {run: scaled for run, weight in weights.items() if (scaled := round(PASSING * weight / passing, 3)) >= 0.01}


def _runs_in(sentence: str, language: Language) -> set[str]:
    """Those that the screen would find. None reaches across punctuation."""
    folded = Folding([sentence])[0].text
    if language == "zh":
        stretches, joiner = [list(stretch) for stretch in _HAN_RUN.findall(folded)], ""
    else:
        stretches, joiner = [stretch.split() for stretch in spaced(folded).decode().split("  ")], " "
    return {
        joiner.join(units[start : start + length])
        for units in stretches
        for length in range(1, _LONGEST_RUN + 1)
        for start in range(len(units) - length + 1)
    }


def _fitted(at_risk: list[set[str]], others: list[set[str]]) -> dict[str, float]:
    uses = Counter(run for runs in at_risk for run in runs)
    column_of = {run: column for column, run in enumerate(sorted(run for run in uses if uses[run] >= _FEWEST_USES))}
    cells = [(row, column_of[run]) for row, runs in enumerate(at_risk + others) for run in runs if run in column_of]
    holds = csr_matrix((np.ones(len(cells)), np.array(cells).T), shape=(len(at_risk) + len(others), len(column_of)))
    truth = np.arange(holds.shape[0]) < len(at_risk)
    row_weights = np.where(truth, _WEIGHT_OF_RISK, 1)

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        bias, weights = point[0], point[1:]
        log_odds = holds @ weights + bias
        errors = row_weights * (expit(log_odds) - truth)
        loss = row_weights @ np.logaddexp(0, np.where(truth, -log_odds, log_odds))
        penalty = _SQUARES_PENALTY * weights @ weights + _SUM_PENALTY * weights.sum()
        return loss + penalty, np.r_[errors.sum(), holds.T @ errors + 2 * _SQUARES_PENALTY * weights + _SUM_PENALTY]

    bounds = [(None, None), *[(0, None)] * len(column_of)]
    found = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x[1:]
    return {run: float(weight) for run, weight in zip(column_of, found, strict=True) if weight > 0}
