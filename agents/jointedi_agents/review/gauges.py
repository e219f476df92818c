"""What waits at the desk, for Prometheus."""

import time

from jointedi_agents.review.desk import Desk
from jointedi_agents.service.metrics import OLDEST_CASE, UNSENT_VERDICTS, WAITING


def report_waiting(desk: Desk) -> None:
    database, now = desk.reports, time.time()
    sql = """SELECT area, count(*) FROM flags INDEXED BY flags_at_risk CROSS JOIN lanes USING (lane)
        WHERE at_risk AND flags.waiting GROUP BY area"""
    at_risk = dict(database.query(sql))
    for area, count in database.query("SELECT area, sum(waiting) FROM lanes GROUP BY area"):
        WAITING.labels(area, "at_risk").set(at_risk.get(area, 0))
        WAITING.labels(area, "other").set(max(0, count - at_risk.get(area, 0)))
    oldest = {
        "at_risk": "SELECT min(seen_at) FROM flags INDEXED BY flags_at_risk WHERE at_risk AND waiting",
        "any": "SELECT min((SELECT min(since) FROM queue WHERE lane = lanes.lane)) FROM lanes WHERE waiting",
    }
    for urgency, sql in oldest.items():
        OLDEST_CASE.labels(urgency).set(max(0, now - (database.value(sql) or now)))
    UNSENT_VERDICTS.set(desk.outbox.backlog()[0] + desk.post_decisions.backlog()[0])
