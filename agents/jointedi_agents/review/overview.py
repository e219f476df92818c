"""Flags over time, the queue's age, rising terms, and precision by term."""

import math
import time
from collections import Counter
from typing import Any

from jointedi_agents.review.precision import DECISION, precision_report
from jointedi_agents.review.time_to_decision import time_to_decision
from jointedi_core.feedback.database import Database

_BARS = 24
_FEWEST_TO_RISE = 3
_HOUR = 3600


def overview(database: Database, hours: int) -> dict[str, Any]:
    """It reads every verdict, so give it a connection that the queue does not use."""
    span = hours * _HOUR
    step = span / _BARS
    start = math.ceil(time.time() / step) * step - span
    # Only bars that cut an hour need each flag's own time.
    table = "(SELECT *, 1 AS flags FROM counted_flags)" if step % _HOUR else "hourly_flags"
    counts = database.query(
        f"""SELECT CAST((seen_at - ?1) / ?2 AS INTEGER) AS bar, category, sum(flags) FROM {table}
        WHERE seen_at >= ?1 GROUP BY bar, category HAVING bar < ?3""",
        *(start, step, _BARS),
    )
    categories: Counter[str] = Counter()
    for _, category, count in counts:
        categories[category] += count
    areas = database.query(
        """SELECT area, sum(waiting), min((SELECT min(since) FROM queue WHERE lane = lanes.lane)) AS oldest
        FROM lanes WHERE waiting GROUP BY area ORDER BY oldest"""
    )
    sql = f"SELECT count(DISTINCT {DECISION}) FROM verdicts WHERE reviewed_at >= ? AND verdict != 'withdrawn'"
    return {
        "chart": {"start": start, "step": step, "bars": _BARS, "counts": counts},
        "totals": {
            "flags": categories.total(),
            "decisions": database.value(sql, start),
            "waiting": sum(waiting for _, waiting, _ in areas),
        },
        "categories": categories.most_common(),
        "areas": areas,
        "time_to_decision": time_to_decision(database, start),
        "rising": _rising(database, table, start, span),
        **precision_report(database),
    }


def _rising(database: Database, table: str, start: float, span: float) -> list[Any]:
    terms = database.query(
        f"""SELECT term, sum(flags * (seen_at >= ?1)) AS now, sum(flags * (seen_at < ?1)) AS before FROM {table}
        WHERE seen_at >= ?1 - ?2 GROUP BY term HAVING now >= ?3 AND now > before""",
        *(start, span, _FEWEST_TO_RISE),
    )
    # In standard errors, so that neither a large steady term nor a tiny one leads.
    return sorted(terms, key=lambda row: (row[2] - row[1]) / math.sqrt(row[1] + row[2]))
