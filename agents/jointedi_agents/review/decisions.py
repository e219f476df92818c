"""What moderators decide, as verdicts in the store."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.flags import FlagStore, verdict_fields
from jointedi_agents.review.outbox import Outbox
from jointedi_agents.review.post_decisions import Occasion, PostDecisions
from jointedi_agents.review.queue import Queue
from jointedi_agents.review.refusals import Forbidden, Refused
from jointedi_agents.review.requests import Change, Correction, Decision, Miss, Undo
from jointedi_agents.service.metrics import VERDICTS
from jointedi_core.context import context_bounds
from jointedi_core.feedback.history import span_key
from jointedi_core.feedback.records import Answer, Feedback
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.intents import NO_TERM
from jointedi_core.limits import TERM_CHARACTERS
from jointedi_core.post import Post
from jointedi_core.text.folding import fold

_GONE = "it has since been deleted, edited, erased or decided by someone else"
_INSTANT = timedelta(milliseconds=1)


class Decisions:
    """When a call returns, its verdicts are on the disk and in the outbox. When it raises, none of them is.

    A request that is sent again gets the same answer, and changes nothing. Raises Refused, and ValidationError.
    """

    def __init__(
        self, store: FeedbackStore, flags: FlagStore, queue: Queue, outbox: Outbox, posts: PostDecisions
    ) -> None:
        self._store = store
        self._database = store.database
        self._flags = flags
        self._queue = queue
        self._outbox = outbox
        self._posts = posts
        self._counters = {answer: VERDICTS.labels(answer) for answer in get_args(Answer)}

    def decide(self, who: Moderator, request: Decision) -> dict[str, int]:
        def verdicts() -> list[dict[str, Any]]:
            waiting = self._queue.waiting_in(request.case)
            if not (shown := [waiting[number] for number in dict.fromkeys(request.flags) if number in waiting]):
                raise Refused(_GONE)
            if self._queue.holder(request.case) != who.seat(request.tab):
                raise Refused("your hold on this case had lapsed, so someone else may have it")
            said = {"reviewer": who.name, **request.model_dump(include={"verdict", "intent", "action"})}
            is_confirmed = request.verdict == "euphemistic"
            return [
                verdict_fields(flag)
                | said
                | {"category": (request.category or flag.category) if is_confirmed else None}
                for flag in shown
            ]

        occasion = Occasion("decided", who.name, request.id, request.action, request.rule)
        return self._once(request, verdicts, who.seat(request.tab), request.case, occasion)

    def report(self, who: Moderator, request: Miss, fetch: Callable[[Flag], Post]) -> dict[str, int]:
        """`fetch` is asked for the whole post only if the flag does not quote the missed words."""
        if (recorded := self._recorded(request)) is not None:
            return {"recorded": recorded}
        if not (flag := self._flags.numbered(request.flag)):
            raise Refused(_GONE)
        if not 0 < request.end - request.start <= TERM_CHARACTERS:
            raise Refused(f"select a term of at most {TERM_CHARACTERS} characters")
        fields: dict[str, Any] = verdict_fields(flag) | {"flag_id": None, "term": None}
        quoted = range(flag.sentence_start, flag.sentence_start + len(flag.sentence))
        if not (request.field == flag.field and request.start in quoted and request.end - 1 in quoted):
            text = fetch(flag).texts.get(request.field, "")
            left, right = context_bounds(text, request.start, request.end)
            fields |= {"sentence": text[left:right], "sentence_start": left}
        fields |= request.model_dump(include={"field", "start", "end", "category", "meaning"})
        fields |= {"reviewer": who.name, "verdict": "euphemistic", "proposes_term": bool(request.meaning)}
        marked = fields["sentence"][request.start - fields["sentence_start"] : request.end - fields["sentence_start"]]
        span = span_key(Feedback.model_validate(fields | {"reviewed_at": 0}))
        earlier = self._store.history.as_it_stood(span, who.name)
        # To report it again with no meaning is not to take the proposal back.
        if earlier and earlier.proposes_term and earlier.verdict == "euphemistic" and not request.meaning:
            fields |= {"meaning": earlier.meaning, "proposes_term": True}
        for other in self._flags.of_post(flag.post_id).values():
            is_within = other.field == request.field and other.start <= request.start and request.end <= other.end
            if other.type != SAMPLE and other.term != NO_TERM and (is_within or fold(marked) == fold(other.text)):
                raise Refused("that term is flagged already, so it was not missed")
        return self._once(request, lambda: [fields], who.seat(request.tab))

    def correct(self, who: Moderator, request: Correction) -> dict[str, int]:
        """A lead's correction takes the place of the reviewer's verdict, and names the lead."""
        serials = set(request.serials)

        def corrected(span: bytes, reviewer: str) -> dict[str, Any]:
            if reviewer != who.name and not who.is_lead:
                raise Forbidden("only a lead may correct someone else's decision")
            if self._store.history.latest(span, reviewer)[0] not in serials:
                raise Refused("it has been changed since this page was loaded; look at it again")
            earlier = self._store.history.as_it_stood(span, reviewer)
            if earlier and earlier.corrected_by and not who.is_lead:
                raise Forbidden("only a lead may change a lead's correction")
            fields = earlier.model_dump() if earlier else {}
            category = request.category or self._category_of(span, fields["post_id"])
            fields |= {"verdict": request.verdict, "corrected_by": None if reviewer == who.name else who.name}
            if request.verdict == "withdrawn":
                return fields | {"category": None, "intent": None, "action": None}
            fields |= request.model_dump(include={"intent", "action"}, exclude_none=True)
            return fields | {"category": category if request.verdict == "euphemistic" else None}

        def verdicts() -> list[dict[str, Any]]:
            sql = "SELECT span, reviewer FROM history WHERE serial = ?"
            if not (named := dict.fromkeys(row for n in request.serials for row in self._database.query(sql, n))):
                raise Refused("it has since been erased")
            return [corrected(*each) for each in named]

        ordered = () if request.verdict == "withdrawn" else (request.action, request.rule)
        occasion = Occasion("corrected", who.name, request.id, *ordered)
        return self._once(request, verdicts, occasion=occasion)

    def abandon(self, _: Moderator, request: Change) -> dict[str, int | None]:
        """Settles a request that got no answer. If it was not saved, this bars it for good, and raises Refused."""
        sql = "INSERT OR IGNORE INTO decisions VALUES (?, NULL, NULL, ?, 0, NULL)"
        self._database.query(sql, request.id, time.time())
        return {"recorded": self._recorded(request)}

    def undo(self, who: Moderator, request: Undo) -> dict[str, Any]:
        """Puts back what stood before the decision. `case` is that case, if the seat now holds it again.

        `flags` are those that it had covered.
        """
        seat = who.seat(request.tab)
        with self._database.transaction():
            sql = "SELECT case_id, undone FROM decisions WHERE decision_id = ? AND seat = ?"
            if not (rows := self._database.query(sql, request.decision, seat)):
                raise Refused("that decision was not made in this tab; correct it from the history")
            ((case_id, undone),) = rows
            if undone is None:
                undone = len(posts := self._take_back(request.decision))
                if case_id:
                    self._posts.follow(posts, Occasion("undone", who.name, request.decision))
                self._database.query("UPDATE decisions SET undone = ? WHERE decision_id = ?", undone, request.decision)
                self._counters["withdrawn"].inc(bool(undone))
            is_held = bool(undone and case_id) and self._queue.hold(seat, case_id)
            sql = "SELECT number FROM history CROSS JOIN flags USING (post_id, span) WHERE decision_id = ?"
            flags = self._database.column(sql, request.decision)
        if not undone:
            raise Refused("its post has since been erased, or the decision corrected")
        return {"recorded": undone, "case": case_id if is_held else None, "flags": flags}

    def last_of(self, seat: bytes) -> dict[str, Any] | None:
        """What an undo would take back."""
        sql = "SELECT decision_id FROM decisions WHERE seat = ? AND undone IS NULL ORDER BY rowid DESC LIMIT 1"
        if not (decision_id := self._database.value(sql, seat)):
            return None
        sql = "SELECT json_extract(record, '$.text'), post_id FROM history WHERE decision_id = ? LIMIT 1"
        text, post_id = next(iter(self._database.query(sql, decision_id)), (None, None))
        return {"decision": decision_id, "text": text, "post_id": post_id}

    def forget_before(self, moment: float) -> None:
        self._database.query("DELETE FROM decisions WHERE made_at < ?", moment)

    def _recorded(self, request: Change) -> int | None:
        recorded = self._database.value("SELECT recorded FROM decisions WHERE decision_id = ?", request.id)
        if recorded == 0:
            raise Refused("you stopped trying before the server got it")
        return recorded

    def _once(
        self,
        request: Change,
        verdicts: Callable[[], list[dict[str, Any]]],
        seat: bytes | None = None,
        case_id: int | None = None,
        occasion: Occasion | None = None,
    ) -> dict[str, int]:
        with self._database.transaction():
            if (recorded := self._recorded(request)) is not None:
                return {"recorded": recorded}
            said, now = verdicts(), datetime.now(UTC)
            if not (recorded := sum(self._write(each | {"decision_id": request.id}, now) for each in said)):
                raise Refused(_GONE)
            if occasion:
                self._posts.follow((each["post_id"] for each in said), occasion)
            sql = "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, NULL)"
            self._database.query(sql, request.id, seat, case_id, time.time(), recorded)
        self._counters[said[0]["verdict"]].inc()
        return {"recorded": recorded}

    def _write(self, fields: dict[str, Any], now: datetime) -> bool:
        feedback = Feedback.model_validate(fields | {"reviewed_at": now})
        span, history = span_key(feedback), self._store.history
        # The last word must be the latest, also after the clock has been put back.
        if (earlier := history.as_it_stood(span, feedback.reviewer)) and earlier.reviewed_at >= now:
            feedback = feedback.model_copy(update={"reviewed_at": earlier.reviewed_at + _INSTANT})
        if is_kept := bool(self._store.add([feedback])):
            self._outbox.put([history.latest(span, feedback.reviewer)[0]])
        return is_kept

    def _take_back(self, decision_id: str) -> list[str]:
        """Those of its verdicts that still stand. Returns the post of each."""
        rows = self._database.query(
            """SELECT span, history.reviewer, min(history.reviewed_at), verdicts.record
            FROM history CROSS JOIN verdicts USING (span, reviewer)
            WHERE history.decision_id = ?1 AND verdicts.decision_id = ?1 GROUP BY span ORDER BY min(history.serial)""",
            decision_id,
        )
        now, posts = datetime.now(UTC), []
        for span, reviewer, made_at, record in rows:
            undone = Feedback.model_validate_json(record)
            posts.append(undone.post_id)
            earlier = self._store.history.as_it_stood(span, reviewer, before=made_at)
            # Only a withdrawal clears an action.
            if not earlier or (undone.action and not earlier.action and earlier.verdict != "withdrawn"):
                unsaid = dict.fromkeys(("category", "intent", "action", "decision_id"))
                self._write(undone.model_dump() | unsaid | {"verdict": "withdrawn"}, now)
            if earlier:
                self._write(earlier.model_dump(), now)
        return posts

    def _category_of(self, span: bytes, post_id: str) -> str | None:
        """The last that a verdict gave it, or else its flag's."""
        return self._database.value(
            """SELECT json_extract(record, '$.category') FROM history
            WHERE span = ? AND verdict = 'euphemistic' ORDER BY reviewed_at DESC LIMIT 1""",
            span,
        ) or self._database.value("SELECT category FROM flags WHERE post_id = ? AND span = ?", post_id, span)
