"""Past decisions, to search."""

from itertools import groupby, islice
from typing import Any

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.cards import passage_of
from jointedi_agents.review.requests import Search
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Feedback
from jointedi_core.limits import CANDIDATES_PER_POST, CASE_FLAGS

_DECISIONS_A_PAGE = 30
# The largest decision fits, so a page never ends inside one.
_VERDICTS_A_PAGE = CASE_FLAGS + CANDIDATES_PER_POST + 1
_OF_A_DECISION = {"reviewer", "reviewed_at", "verdict", "category", "intent", "action", "corrected_by", "proposes_term"}


def search_history(database: Database, who: Moderator, search: Search) -> dict[str, Any]:
    """The latest first. A reviewer finds only their own. `before` asks for the next page, if there is one."""
    conditions = {
        "post_id IN (SELECT ?{n} UNION SELECT post_id FROM aliases WHERE alias = ?{n})": search.post,
        "author_id = ?{n}": search.author,
        "(term = ?{n} OR json_extract(record, '$.text') COLLATE NOCASE = ?{n})": search.term,
        "action = ?{n}": search.action,
        "reviewer = ?{n}": search.reviewer if who.is_lead else who.name,
        "serial < ?{n}": search.before or 2**62,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    where = " AND ".join(condition.format(n=number) for number, condition in enumerate(given, 1))
    rows = database.query(
        f"""SELECT serial, record, reviewer, verdict, coalesce(decision_id, reviewed_at), EXISTS (
            SELECT 1 FROM history AS later
            WHERE (span, reviewer) = (history.span, history.reviewer) AND reviewed_at > history.reviewed_at
        ) FROM history WHERE {where} ORDER BY serial DESC LIMIT {_VERDICTS_A_PAGE}""",
        *given.values(),
    )
    groups = [list(group) for _, group in islice(groupby(rows, lambda row: row[2:]), _DECISIONS_A_PAGE)]
    if len(groups) > 1 and sum(map(len, groups)) == _VERDICTS_A_PAGE:
        groups.pop()
    has_more = sum(map(len, groups)) < len(rows) or len(rows) == _VERDICTS_A_PAGE
    return {
        "decisions": [_decision(database, each) for each in groups],
        "before": groups[-1][-1][0] if has_more else None,
    }


def _decision(database: Database, rows: list[Any]) -> dict[str, Any]:
    verdicts = {serial: Feedback.model_validate_json(record) for serial, record, *_ in reversed(rows)}
    first = next(iter(verdicts.values()))
    sql = """SELECT json_extract(record, '$.rule') FROM post_decisions
        WHERE post_id = ? AND json_extract(record, '$.decision_id') = ? ORDER BY number"""
    return {
        **first.model_dump(mode="json", include=_OF_A_DECISION),
        "rule": database.value(sql, first.post_id, first.decision_id),
        "replaced": bool(rows[0][-1]),
        "verdicts": [
            {"serial": serial, "marked": each.marked, "passage": passage_of(each)}
            | each.model_dump(include={"post_id", "author_id", "meaning", "text_dropped"})
            for serial, each in verdicts.items()
        ],
    }
