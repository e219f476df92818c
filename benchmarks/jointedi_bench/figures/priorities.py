"""The tables of docs/priority.md. They come from the code that sets a priority, and need no measurement."""

from jointedi_bench.figures.markdown import share, table
from jointedi_bench.figures.subjects import Measured
from jointedi_core.categories import SEVERITIES
from jointedi_core.flag import AT_RISK_PRIORITY, URGENT_PRIORITY
from jointedi_core.intents import AT_RISK, INTENTS, THRESHOLD_AT_RISK, Intent
from jointedi_core.priority import DEFAULT_WEIGHTS, PriorityTable

_DEFAULTS = PriorityTable({})


def levels(_: Measured) -> str:
    return table(
        ["a flag is", "from the priority"],
        [["of a person at risk", share(AT_RISK_PRIORITY)], ["urgent", share(URGENT_PRIORITY)]],
    )


def at_risk(_: Measured) -> str:
    """A wish is all of the risk in the first row, and none of it in the second."""
    chances = (THRESHOLD_AT_RISK, 1)
    header = ["priority", f"at a chance of risk of {THRESHOLD_AT_RISK}, the least that raises a flag", "when sure"]
    rows = [
        ["a wish", *(share(_DEFAULTS.at_risk(chance, wish=chance)) for chance in chances)],
        ["more than a wish", *(share(_DEFAULTS.at_risk(chance, wish=0)) for chance in chances)],
    ]
    return table(header, rows)


def weights(_: Measured) -> str:
    areas = [name for name in DEFAULT_WEIGHTS if name not in (AT_RISK, *INTENTS, *SEVERITIES)]
    kinds = {"intents": INTENTS, "areas": areas, "severities": SEVERITIES, "people at risk": [AT_RISK]}
    rows = [[kind, ", ".join(f"`{name}` {DEFAULT_WEIGHTS[name]:g}" for name in names)] for kind, names in kinds.items()]
    least = _DEFAULTS.score_weight(0)
    rows += [
        ["a flag with no intent (fixed)", f"{_DEFAULTS.intent_weight({}):g}"],
        ["how sure the model is (fixed)", f"{least:g} + {1 - least:g} × `score`"],
    ]
    return table(["weight of", "by default"], rows)


def examples(_: Measured) -> str:
    flags: dict[str, tuple[str, str, dict[Intent, float]]] = {
        "an offer of drugs": ("drugs", "coded", {"offer": 1}),
        "a slur that is as likely to be quoted as meant": ("hate", "coded", {"attack": 0.5, "mention": 0.5}),
        "a news report on drugs": ("drugs", "coded", {"mention": 1}),
        'a polite term, as in "he passed away"': ("death", "polite", {"mention": 1}),
    }
    rows = ([title, share(_DEFAULTS.of(*flag, score=1))] for title, flag in flags.items())
    return table(["where the sense is sure", "priority"], rows)
