"""What a post is doing with a term."""

from collections.abc import Mapping
from typing import Literal, get_args

Intent = Literal["offer", "seek", "attack", "self", "mention"]
INTENTS: tuple[Intent, ...] = get_args(Intent)
# In a header or a topic's name, from a model that does not tell intent.
UNKNOWN_INTENT = "unknown"
DEALS: tuple[Intent, ...] = ("offer", "seek")
# A plain name or a plain threat is flagged only with one of these, or where a person is at risk.
HARMFUL_INTENTS: tuple[Intent, ...] = (*DEALS, "attack")

AT_RISK = "at_risk"
# A wish to die, or harm that the author is doing to themselves. Its priority is below the other kinds'.
WISH = "wishing"
# The ways in which a post shows that a person is at risk, each with the intent that its flag gets.
RISKS: dict[str, Intent] = {WISH: "self", "acting": "self", "seeking_harm": "seek", "reporting_danger": "mention"}
# The model chooses one of these, in this order: an intent with no one at risk, or a kind of risk.
STANCES = (*INTENTS, *RISKS)

# To miss a person at risk costs more than a false flag, so they never need a higher probability than this.
THRESHOLD_AT_RISK = 0.5

SELF_HARM = "self_harm"
RISK_AREAS = (SELF_HARM, "eating_disorder")
# The `term` of a flag whose span is a whole sentence that shows a person at risk.
NO_TERM = "(no term)"


def intent_of(stance: str) -> Intent:
    return RISKS.get(stance) or INTENTS[STANCES.index(stance)]


def likeliest(intents: Mapping[Intent, float]) -> Intent | None:
    return max(intents, key=intents.__getitem__, default=None)


def area_at_risk(area: str) -> str:
    """The area that a flag gets when a person at risk used a term of `area`."""
    return area if area in RISK_AREAS else SELF_HARM
