"""How often flags are right, and how sure that is: by term, by week, and for the terms that are of little use."""

import math
import time
from typing import Any

from jointedi_core.feedback.database import Database
from jointedi_core.intents import RISK_AREAS
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import PERSON_AT_RISK

_WEEK = 7 * 86_400
_FIRST_MONDAY = 4 * 86_400
_WEEKS_SHOWN = 12
# For an interval of 95%.
_STANDARD_ERRORS = 1.96
_OF_LITTLE_USE = 0.2
_FEWEST_REVIEWERS = 2
# One key press on a wave is one decision. So are one reviewer's verdicts on one wording, where a tool names none.
DECISION = "coalesce(decision_id, reviewer || hex(wording))"
_RIGHT_AND_WRONG = f"""count(DISTINCT iif(verdict = 'euphemistic', {DECISION}, NULL)) AS confirmed,
    count(DISTINCT iif(verdict = 'literal', {DECISION}, NULL)) AS rejected
    FROM verdicts WHERE flagged_term IS NOT NULL AND verdict IN ('euphemistic', 'literal')"""


def precision_report(database: Database) -> dict[str, Any]:
    """A row is a term or a week, and its right and wrong flags. But for `precision`, the interval's ends follow."""
    first_week = (time.time() - _FIRST_MONDAY) // _WEEK - _WEEKS_SHOWN + 1
    since = _FIRST_MONDAY + first_week * _WEEK
    weeks = database.query(
        f"""SELECT ?1 + CAST((reviewed_at - ?1) / ?2 AS INTEGER) * ?2 AS week, {_RIGHT_AND_WRONG}
        AND reviewed_at >= ?1 GROUP BY week ORDER BY week DESC""",
        *(since, _WEEK),
    )
    terms = database.query(
        f"""SELECT flagged_term, {_RIGHT_AND_WRONG} AND reviewed_at >= ? GROUP BY flagged_term
        HAVING count(DISTINCT iif(verdict = 'literal', reviewer, NULL)) >= ? ORDER BY rejected DESC""",
        *(since, _FEWEST_REVIEWERS),
    )
    of_all_time = database.query(
        f"SELECT flagged_term, {_RIGHT_AND_WRONG} GROUP BY flagged_term ORDER BY rejected DESC, confirmed DESC"
    )
    of_risk = {entry.term for entry in (PERSON_AT_RISK, *Lexicon.packaged().entries) if entry.area in RISK_AREAS}
    return {
        "precision": of_all_time,
        "weeks": _with_intervals(weeks),
        "of_little_use": [row for row in _with_intervals(terms) if row[-1] < _OF_LITTLE_USE and row[0] not in of_risk],
    }


def _with_intervals(rows: list[Any]) -> list[tuple[Any, ...]]:
    return [(name, right, wrong, *wilson_interval(right, right + wrong)) for name, right, wrong in rows]


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    squared = _STANDARD_ERRORS**2
    middle = (right + squared / 2) / (count + squared)
    reach = _STANDARD_ERRORS * math.sqrt(right * (count - right) / count + squared / 4) / (count + squared)
    return max(0, middle - reach), min(1, middle + reach)
