"""Fitting the first stage to labels and to the network's answers."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from jointedi_core.categories import Language
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.first_stage import LinearJudge, clues, term_key
from jointedi_core.neighbours import judge_candidates
from jointedi_core.scorer import Candidate, Scorer
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.spans import LabelledSpan, example_of
from jointedi_training.datasets.splits import Splits

# The network's score from which a use must go on, whatever its label.
_WORTH_READING = 0.4
# A term is only ever settled if it had this many everyday uses in real posts.
_FEWEST_EVERYDAY_USES = 3
_FEWEST_USES_OF_A_CLUE = 2
_SHRINKAGE = 0.5
_SMALLEST_WEIGHT = 0.05
# The most that may be settled of the coded uses that the network would flag, in any one source of rows.
_SHARE_LOST = 0.004
_HIGHEST_LIMIT = -1.5


def fit_first_stage(
    splits: Splits, language: Language, lexicon: Lexicon, network: Scorer, untrained: Sequence[Example]
) -> LinearJudge:
    """`untrained` are labelled rows that set the limit, and teach nothing else."""
    real = _askable([*splits.real, *_matches(splits, lexicon)])
    goes_on = [
        example.euphemistic or score >= _WORTH_READING
        for example, score in zip(real, _scores(network, real), strict=True)
    ]
    everyday = Counter(term_key(example.candidate) for example, goes in zip(real, goes_on, strict=True) if not goes)
    written = _askable(splits.written)
    judge = _fitted([each.candidate for each in real + written], goes_on + [each.euphemistic for each in written])
    judge.terms = {key: own for key, own in judge.terms.items() if everyday[key] >= _FEWEST_EVERYDAY_USES}
    judge.limit = _limit(judge, network, [e for e in untrained if e.euphemistic and e.candidate.language == language])
    return judge


def _matches(splits: Splits, lexicon: Lexicon) -> list[Example]:
    return [
        example_of(LabelledSpan(post.text, match.start, match.end, UNSURE), match)
        for post in splits.unlabelled
        for match in lexicon.matcher.find(post.text)
    ]


def _askable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.term and not example.candidate.in_full]


def _scores(network: Scorer, examples: Sequence[Example]) -> list[float]:
    """As the stream would give them, neighbours included, since a settled use loses what they add too."""
    sentences = [example.candidate for example in examples]
    return [
        each.score for each in judge_candidates(network, sentences, lambda at: examples[at].window or sentences[at])
    ]


def _fitted(candidates: Sequence[Candidate], goes_on: Sequence[bool]) -> LinearJudge:
    """Each column is named by the field of LinearJudge that its weight goes to, and its key there."""
    rows = [
        [("bias", ""), ("terms", term_key(candidate))]
        + [("next_to_it", clue) for clue in near]
        + [("anywhere", clue) for clue in sorted(anywhere)]
        for candidate in candidates
        for near, anywhere in [clues(candidate)]
    ]
    names = [name for name, uses in Counter(chain(*rows)).items() if uses >= _FEWEST_USES_OF_A_CLUE]
    column_of = {name: column for column, name in enumerate(names)}
    columns = [[column_of[name] for name in row if name in column_of] for row in rows]
    flat, ends = list(chain(*columns)), np.cumsum([0, *map(len, columns)])
    table, truth = csr_array((np.ones(len(flat)), flat, ends)), np.array(goes_on)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = table @ weights
        loss = np.logaddexp(0, np.where(truth, -log_odds, log_odds)).sum() + _SHRINKAGE * weights @ weights
        return loss, table.T @ (expit(log_odds) - truth) + 2 * _SHRINKAGE * weights

    bounds = [(0 if kind == "anywhere" else None, None) for kind, _ in names]
    bias, *weights = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, bounds=bounds).x.tolist()
    judge = LinearJudge()
    for (kind, name), weight in zip(names[1:], weights, strict=True):
        if kind == "terms":
            judge.terms[name] = round(bias + weight, 2)
        elif abs(weight) >= _SMALLEST_WEIGHT:
            getattr(judge, kind)[name] = round(weight, 2)
    return judge


def _limit(judge: LinearJudge, network: Scorer, coded: Sequence[Example]) -> float:
    """The highest that keeps the loss of flags within _SHARE_LOST."""
    threshold = network.score([coded[0].candidate])[0].threshold
    by_source: dict[str, list[float]] = {}
    for example, score in zip(coded, _scores(network, coded), strict=True):
        if score >= threshold:
            by_source.setdefault(example.source, []).append(judge.log_odds(example.candidate))
    return min([_HIGHEST_LIMIT, *(sorted(own)[int(_SHARE_LOST * len(own))] for own in by_source.values())])
