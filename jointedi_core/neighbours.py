"""The sentence decides. Its neighbours may add evidence, and can take little away."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

from jointedi_core.context import Question
from jointedi_core.intents import HARMFUL_INTENTS, RISKS, STANCES, THRESHOLD_AT_RISK
from jointedi_core.models.calibrator import log_odds_of, probability
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_core.slices import in_slices

_ASKED_AT_ONCE = 512
# In log-odds: an answer moves this share of the way to the window's, but down by no more than the limit.
_SHARE_OF_THE_WAY, _MOST_TAKEN_AWAY = 0.5, 0.25
# Outside these, a window hardly ever changes whether a term is flagged, or which intent its flag has.
_EVERYDAY_SCORE, _SURE_SCORE = 0.2, 0.93
_HARMLESS, _HARMFUL = 0.05, 0.75
# A window is also asked about if both the score and the probability of risk are above this.
_ANY_CHANCE = 0.02
_IS_HARMFUL = tuple(stance in (*HARMFUL_INTENTS, *RISKS) for stance in STANCES)
_IS_HARMLESS = tuple(not is_harmful for is_harmful in _IS_HARMFUL)


def judge(scorer: Scorer, questions: Sequence[Question]) -> list[Judgement]:
    return judge_candidates(scorer, [each.in_sentence() for each in questions], lambda at: questions[at].in_window())


def judge_candidates(
    scorer: Scorer, sentences: Sequence[Candidate], window_at: Callable[[int], Candidate]
) -> list[Judgement]:
    """`window_at` gives the window round the sentence at a place, and is called only where that leaves doubt."""
    judgements = in_slices(scorer.score, sentences, _ASKED_AT_ONCE)
    windows = {
        place: replace(window, in_full=True)
        for place, judgement in enumerate(judgements)
        if _leaves_doubt(judgement) and (window := window_at(place)) != sentences[place]
    }
    for place, wider in zip(windows, in_slices(scorer.score, list(windows.values()), _ASKED_AT_ONCE), strict=True):
        judgements[place] = _moved_towards(judgements[place], wider)
    return judgements


def _leaves_doubt(judgement: Judgement) -> bool:
    score = judgement.score
    if _ANY_CHANCE < min(score, judgement.risk) < _SURE_SCORE:
        return True
    if score <= _EVERYDAY_SCORE:
        return False
    return score < _SURE_SCORE or _HARMLESS < sum(compress(judgement.stances, _IS_HARMFUL)) < _HARMFUL


def _moved_towards(own: Judgement, wider: Judgement) -> Judgement:
    # The model in service changed between the two answers.
    if own.model_version != wider.model_version:
        return own
    moved_senses = (
        round(probability(log_odds_of(mine) + _step(log_odds_of(theirs) - log_odds_of(mine))), 4)
        for mine, theirs in zip(own.senses, wider.senses, strict=True)
    )
    moved = replace(own, senses=tuple(moved_senses), stances=_moved_stances(own.stances, wider.stances))
    if own.risk < THRESHOLD_AT_RISK:
        return moved
    # From a person at risk they take nothing.
    senses, stances = tuple(map(max, own.senses, moved.senses)), (moved if moved.risk > own.risk else own).stances
    return replace(own, senses=senses, stances=stances)


def _moved_stances(own: Sequence[float], wider: Sequence[float]) -> tuple[float, ...]:
    """Each harmful stance moves by its odds against the harmless ones, which keep their proportions."""
    harmless_own, harmless_wider = sum(compress(own, _IS_HARMLESS)), sum(compress(wider, _IS_HARMLESS))

    def moved(mine: float, theirs: float) -> float:
        return mine * math.exp(_step(_log_ratio(theirs, harmless_wider) - _log_ratio(mine, harmless_own)))

    weights = [
        moved(mine, theirs) if is_harmful else mine
        for mine, theirs, is_harmful in zip(own, wider, _IS_HARMFUL, strict=False)
    ]
    total = sum(weights)
    return tuple([round(weight / total, 4) for weight in weights])


def _step(distance: float) -> float:
    return max(_SHARE_OF_THE_WAY * distance, -_MOST_TAKEN_AWAY)


def _log_ratio(one: float, other: float) -> float:
    return math.log((one + 5e-5) / (other + 5e-5))
