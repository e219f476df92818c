"""How soon a moderator should look: from area, intent and score, by a table of weights."""

from collections.abc import Mapping
from functools import lru_cache

from jointedi_core.categories import name_key
from jointedi_core.flag import AT_RISK_PRIORITY
from jointedi_core.intents import AT_RISK, Intent

DEFAULT_WEIGHTS = {
    AT_RISK: 1.0,
    # Intents. All are under the least that a person at risk can get.
    "offer": 0.88,
    "attack": 0.88,
    "seek": 0.82,
    "self": 0.4,
    "mention": 0.12,
    # `coded` or `plain` is the weight of an area that is not named. `polite` scales that of any area.
    "coded": 1.0,
    "plain": 1.0,
    "polite": 0.15,
    # Areas in which slang is seldom a harm.
    "alcohol": 0.4,
    "body": 0.4,
    "sex": 0.6,
}
# For a model that does not tell intent.
_UNKNOWN_INTENT = 0.5
# The part of a priority that a low score can take away.
_DOUBT = 0.3
# What a person at risk gains if the model is sure, and if it is more than a wish.
_SURE_OF_RISK, _MORE_THAN_A_WISH = 0.03, 0.07


@lru_cache(maxsize=1024)
def area_keys(area: str) -> tuple[str, ...]:
    """The names that speak of an area, the narrowest first: `hate.race`, then `hate`."""
    parts = name_key(area).split(".")
    return tuple(".".join(parts[:length]) for length in range(len(parts), 0, -1))


class PriorityTable:
    """The default weights, with a team's changes. Every priority lies between 0 and 1."""

    def __init__(self, changes: Mapping[str, float]) -> None:
        self._weights = {name_key(name): weight for name, weight in (DEFAULT_WEIGHTS | dict(changes)).items()}

    def at_risk(self, risk: float, wish: float) -> float:
        """`wish` is the part of the probability `risk` that is a wish, and no act, plan, search or report."""
        urgency = _SURE_OF_RISK * risk + _MORE_THAN_A_WISH * (1 - wish / risk if risk else 0)
        return round(self._weights[name_key(AT_RISK)] * min(1, AT_RISK_PRIORITY + urgency), 4)

    def of(self, area: str, severity: str, intents: Mapping[Intent, float], score: float) -> float:
        return round(self.area_weight(area, severity) * self.intent_weight(intents) * self.score_weight(score), 4)

    def area_weight(self, area: str, severity: str) -> float:
        named = next((self._weights[key] for key in area_keys(area) if key in self._weights), None)
        if severity == "polite":
            return self._weights[severity] * (1 if named is None else named)
        return self._weights[severity] if named is None else named

    def intent_weight(self, intents: Mapping[Intent, float]) -> float:
        """Each intent counts by its probability, so a doubtful attack comes after a plain one."""
        return sum(self._weights[intent] * share for intent, share in intents.items()) if intents else _UNKNOWN_INTENT

    @staticmethod
    def score_weight(score: float) -> float:
        return 1 - _DOUBT * (1 - score)
