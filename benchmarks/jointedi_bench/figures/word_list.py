"""The baseline: the packaged lexicon with every match flagged, and no model."""

from collections.abc import Sequence

from jointedi_core.categories import CATEGORIES
from jointedi_core.detector import Detector
from jointedi_core.intents import RISK_AREAS, STANCES, WISH
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.risk_screen import RiskScreen
from jointedi_core.scorer import Candidate, Judgement

_NO_CATEGORY = (0.0,) * len(CATEGORIES)
# As an offer, even a plain name is flagged.
_OFFER, _AT_RISK = (tuple(float(each == stance) for each in STANCES) for stance in ("offer", WISH))


class EveryMatch:
    """A Scorer that reads no context. Any term of self-harm or eating disorders shows a person at risk."""

    version = "word-list"

    def __init__(self, lexicon: Lexicon) -> None:
        self._risky = {entry.meaning for entry in lexicon.entries if entry.area in RISK_AREAS}

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return [self._judgement(candidate.meanings) for candidate in candidates]

    def _judgement(self, meanings: Sequence[str]) -> Judgement:
        stances = _OFFER if self._risky.isdisjoint(meanings) else _AT_RISK
        return Judgement((1.0,) * max(1, len(meanings)), _NO_CATEGORY, stances, 0.5, self.version)


def word_list() -> Detector:
    return Detector(EveryMatch(Lexicon.packaged()), screen=RiskScreen({}))
