"""Cases that wait for a verdict, the most urgent first, each with one tab of one moderator at a time."""

import time
from typing import Any

import orjson

from jointedi_agents.review.cards import case_card
from jointedi_agents.review.requests import Deal, Filters, Watch
from jointedi_core.categories import CATEGORIES
from jointedi_core.feedback.database import Database
from jointedi_core.flag import Flag
from jointedi_core.stored import stored_flag

# An open page renews its hold every few seconds.
HOLD_SECONDS = 120
# A case is called more urgent than another only by this much or more.
_CLEARLY = 0.02
_LANES_ASKED_FOR = """lanes.waiting > 0 AND coalesce(?1, severity) = severity
    AND (?2 IS NULL OR area = ?2 OR instr(area, ?2 || '.') = 1) AND coalesce(?3, intent) = intent
    AND coalesce(?4, category) = category AND coalesce(?5, language) = language"""


class Queue:
    """A `seat` stands for one tab of one moderator. Every call blocks on the disk."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def deal(self, seat: bytes, request: Deal) -> dict[str, Any]:
        """Gives up the seat's case, and holds the next for it."""
        with self._database.transaction():
            self._database.query("DELETE FROM holds WHERE seat = ? OR until < ?", seat, time.time())
            in_turn = request.prefer, self._at_risk(request), request.resume, self._most_urgent(request)[0]
            case_id = next((each for each in in_turn if each and self.hold(seat, each)), None)
            card = case_card(self._database, case_id, self.waiting_in(case_id)) if case_id else None
            return {"case": card, **self._counts(seat, request.filters)}

    def watch(self, seat: bytes, request: Watch) -> dict[str, Any]:
        """Renews the hold on the case that is on screen, and says what has become of it. It deals nothing."""
        with self._database.transaction():
            self._database.query("DELETE FROM holds WHERE until < ?", time.time())
            sql = "SELECT number, priority, deleted FROM flags WHERE case_id = ? AND waiting = 1"
            rows = self._database.query(sql, request.case)
            waiting = {number: priority for number, priority, _ in rows}
            shown = [waiting[number] for number in request.flags if number in waiting]
            state = "gone" if not shown else "held" if self.hold(seat, request.case) else "taken"
            return {
                "state": state,
                "gone": [number for number in request.flags if number not in waiting],
                "deleted": [(number, how) for number, _, how in rows if how],
                "at_risk_waits": bool(self._at_risk(request)),
                "more_urgent": state == "held" and self._most_urgent(request)[1] >= max(shown) + _CLEARLY,
                **self._counts(seat, request.filters),
            }

    def hold(self, seat: bytes, case_id: int) -> bool:
        """False if nothing in the case waits, or another seat holds it. A seat holds one case."""
        is_waiting = self._database.value("SELECT 1 FROM queue WHERE case_id = ?", case_id)
        if not is_waiting or self.holder(case_id) not in (seat, None):
            return False
        self._database.query("DELETE FROM holds WHERE seat = ? OR case_id = ?", seat, case_id)
        self._database.query("INSERT INTO holds VALUES (?, ?, ?)", case_id, seat, time.time() + HOLD_SECONDS)
        self._database.query("UPDATE cases SET was_dealt = 1 WHERE case_id = ? AND NOT was_dealt", case_id)
        return True

    def release(self, seat: bytes) -> None:
        self._database.query("DELETE FROM holds WHERE seat = ?", seat)

    def holder(self, case_id: int) -> bytes | None:
        return self._database.value("SELECT seat FROM holds WHERE case_id = ? AND until >= ?", case_id, time.time())

    def renew_all(self) -> None:
        """After a restart: no page could renew its hold while the server was away."""
        self._database.query("UPDATE holds SET until = ?", time.time() + HOLD_SECONDS)

    def waiting_in(self, case_id: int) -> dict[int, Flag]:
        """By number, the most urgent first."""
        sql = "SELECT number, record FROM flags WHERE case_id = ? AND waiting = 1 ORDER BY priority DESC, number"
        return {number: stored_flag(record) for number, record in self._database.query(sql, case_id)}

    def choices(self) -> dict[str, list[str]]:
        """For the filters. `hate` stands for `hate.race` and its like."""
        areas = self._database.column("SELECT DISTINCT area FROM lanes")
        own = self._database.column("SELECT DISTINCT category FROM lanes ORDER BY 1")
        return {
            "area": sorted({*areas, *(area.partition(".")[0] for area in areas)}),
            "category": list(dict.fromkeys([*CATEGORIES, *own])),
        }

    def _at_risk(self, request: Deal) -> int | None:
        """The most urgent such case that no one holds. No filter applies."""
        return self._database.value(
            """SELECT case_id FROM flags INDEXED BY flags_at_risk WHERE at_risk AND waiting
            AND case_id NOT IN (SELECT case_id FROM holds) AND case_id NOT IN (SELECT value FROM json_each(?))
            ORDER BY priority DESC, seen_at LIMIT 1""",
            orjson.dumps(request.skipped).decode(),
        )

    def _most_urgent(self, request: Deal) -> tuple[int | None, float]:
        """Of those that no one holds, with its priority."""
        rows = self._database.query(
            f"""SELECT case_id, priority FROM lanes CROSS JOIN queue ON queue.lane = lanes.lane AND case_id = (
                SELECT case_id FROM queue WHERE lane = lanes.lane AND case_id NOT IN (SELECT case_id FROM holds)
                AND case_id NOT IN (SELECT value FROM json_each(?6)) ORDER BY priority DESC, since LIMIT 1
            ) WHERE {_LANES_ASKED_FOR} ORDER BY priority DESC, since, case_id LIMIT 1""",
            *(*_values(request.filters), orjson.dumps(request.skipped).decode()),
        )
        return rows[0] if rows else (None, 0)

    def _counts(self, seat: bytes, filters: Filters) -> dict[str, int]:
        """How many flags wait for this seat, and how many others hold. People at risk wait whatever the filters."""
        waiting = self._database.value(f"SELECT total(waiting) FROM lanes WHERE {_LANES_ASKED_FOR}", *_values(filters))
        with_others = self._database.value(
            f"""SELECT total(flags) FROM holds CROSS JOIN queue USING (case_id) CROSS JOIN lanes USING (lane)
            WHERE {_LANES_ASKED_FOR} AND seat != ?6""",
            *(*_values(filters), seat),
        )
        waiting += self._database.value(
            f"""SELECT count(*) FROM flags INDEXED BY flags_at_risk WHERE at_risk AND waiting
            AND lane NOT IN (SELECT lane FROM lanes WHERE {_LANES_ASKED_FOR})
            AND case_id NOT IN (SELECT case_id FROM holds WHERE seat != ?6)""",
            *(*_values(filters), seat),
        )
        return {"waiting": int(waiting - with_others), "with_others": int(with_others)}


def _values(filters: Filters) -> tuple[str | None, ...]:
    return filters.severity, filters.area, filters.intent, filters.category, filters.language
