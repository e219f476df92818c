"""Flags over time, rising terms, and precision by term."""

import math
import time
from typing import Any

from jointedi_core.feedback.store import FeedbackStore

_BARS = 24
_ROWS = 12
_FEWEST_TO_RISE = 3


def overview(store: FeedbackStore, hours: int) -> dict[str, Any]:
    query = store.database.query
    span = hours * 3600
    step = span / _BARS
    start = math.ceil(time.time() / step) * step - span
    bars = query(
        """SELECT CAST((seen_at - ?1) / ?2 AS INTEGER) AS bar, category, count(*) FROM flags
        WHERE seen_at >= ?1 AND type = 'flag' GROUP BY bar, category HAVING bar < ?3""",
        *(start, step, _BARS),
    )
    terms = query(
        """SELECT term, sum(seen_at >= ?1) AS now, sum(seen_at < ?1) AS before FROM flags
        WHERE seen_at >= ?1 - ?2 AND type = 'flag' GROUP BY term HAVING now >= ?3 AND now > before""",
        *(start, span, _FEWEST_TO_RISE),
    )
    # In standard errors, so that neither a large steady term nor a tiny one leads.
    terms.sort(key=lambda row: (row[2] - row[1]) / math.sqrt(row[1] + row[2]))
    precision = query(
        """SELECT flagged_term, sum(verdict = 'euphemistic'), sum(verdict = 'literal') AS wrong FROM verdicts
        WHERE flagged_term IS NOT NULL AND verdict IN ('euphemistic', 'literal')
        GROUP BY flagged_term ORDER BY wrong DESC, count(*) DESC LIMIT ?""",
        _ROWS,
    )
    return {
        "start": start,
        "step": step,
        "bars": _BARS,
        "counts": bars,
        "rising": terms[:_ROWS],
        "precision": precision,
        "proposals": [(each.marked, each.category, each.meaning) for each in store.proposals()[:_ROWS]],
    }
