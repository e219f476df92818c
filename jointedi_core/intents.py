"""What a post is doing with a term."""

from typing import Literal, get_args

Intent = Literal["offer", "seek", "attack", "self", "mention"]
INTENTS: tuple[Intent, ...] = get_args(Intent)
# In a header or a topic's name, from a model that does not tell intent.
UNKNOWN_INTENT = "unknown"

# The model tells two kinds of `self` apart, since "I'll be gone by morning" has no word of self-harm in it.
AT_RISK = "at_risk"
# The intents and that one, in the order of the model's outputs.
STANCES = (*INTENTS, AT_RISK)

SELF_HARM = "self_harm"
# In these areas, whoever speaks of themselves is at risk.
RISK_AREAS = (SELF_HARM, "eating_disorder")


def area_at_risk(area: str) -> str:
    """That of the flag of a person at risk, who used a term of this area."""
    return area if area in RISK_AREAS else SELF_HARM
