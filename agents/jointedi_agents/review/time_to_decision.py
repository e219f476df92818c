"""How long posts waited for a decision."""

from collections import defaultdict
from datetime import datetime

import numpy

from jointedi_core.feedback.database import Database


def time_to_decision(database: Database, start: float) -> list[tuple[str, str, int, float, float]]:
    """For each area and urgency: how many posts were first decided since then, and their median and 90% waits."""
    waits: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for area, urgency, *times in database.query(
        """SELECT json_extract(record, '$.area'), json_extract(record, '$.urgency'),
        json_extract(record, '$.flagged_at') AS flagged_at, json_extract(record, '$.first_decided_at')
        FROM post_decisions AS this
        WHERE made_at >= ? AND flagged_at IS NOT NULL AND json_extract(record, '$.action') != 'withdrawn'
        AND number = (SELECT max(number) FROM post_decisions WHERE post_id = this.post_id)""",
        start,
    ):
        flagged_at, decided_at = (datetime.fromisoformat(each).timestamp() for each in times)
        if decided_at >= start:
            waits[area, urgency].append(decided_at - flagged_at)
    return [
        (area, urgency, len(each), float(numpy.median(each)), float(numpy.quantile(each, 0.9)))
        for (area, urgency), each in sorted(waits.items())
    ]
