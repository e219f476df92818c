"""What is to be done about each post, as records that follow its verdicts."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import compress
from typing import Any, NamedTuple

import orjson

from jointedi_agents.review.outbox import Unsent
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.rules import Rule
from jointedi_core.feedback.database import Database, key_of
from jointedi_core.feedback.post_decision import Action, Change, Fact, PostDecision
from jointedi_core.feedback.records import Feedback
from jointedi_core.flag import SAMPLE, URGENCIES
from jointedi_core.stored import stored_flag

# By the `action` of a verdict.
_ACTIONS: dict[str | None, Action] = {
    "left up": "leave",
    "removed": "remove",
    "restricted": "restrict",
    "escalated": "escalate",
    "reached out": "reach_out",
}
_NEED_A_RULE = ("remove", "restrict")
_OF_A_RULE = {"rule", "ground", "reference", "explanation"}
_OF_A_POST = ("author_id", "platform_ids", "url", "created_at", "language")
_OF_THE_WAIT = {"area", "urgency", "flagged_at", "first_decided_at"}
_WAITING = """SELECT number, record, made_at AS queued_at FROM post_decisions INDEXED BY post_decisions_unsent
    WHERE NOT sent"""
_CONFIRM = "UPDATE post_decisions SET sent = 1 WHERE NOT sent AND number <= ?"


class Occasion(NamedTuple):
    """A moderator's request that changed verdicts, with the action and the rule that it named."""

    change: Change
    reviewer: str
    decision_id: str
    action: str | None = None
    rule: str | None = None


class PostDecisions(Unsent[PostDecision]):
    """Every call blocks on the disk."""

    def __init__(self, database: Database, rules: Sequence[Rule] = ()) -> None:
        super().__init__(database, PostDecision, waiting=_WAITING, confirm=_CONFIRM)
        self.rules = {rule.rule: rule for rule in rules}

    def follow(self, post_ids: Iterable[str], occasion: Occasion) -> None:
        """Adds a record for each post whose decision has changed. Call it in the transaction of the verdicts.

        Raises Refused.
        """
        now = datetime.now(UTC)
        for post_id in dict.fromkeys(post_ids):
            if decision := self._next_of(post_id, occasion, now):
                self._database.query(
                    """INSERT INTO post_decisions
                    SELECT NULL, serial, post_id, ?, 0, ? FROM history WHERE post_id = ? LIMIT 1""",
                    *(now.timestamp(), decision.model_dump_json(), post_id),
                )

    def _next_of(self, post_id: str, occasion: Occasion, now: datetime) -> PostDecision | None:
        sql = "SELECT record FROM post_decisions WHERE post_id = ? ORDER BY number DESC"
        earlier = [PostDecision.model_validate_json(record) for record in self._database.column(sql, post_id)]
        standing = earlier[0] if earlier and earlier[0].action != "withdrawn" else None
        precedents = _undone_last(earlier, occasion)
        action, verdicts = self._action_for(post_id, occasion, precedents)
        is_only_of_the_term = occasion.change == "decided" and not occasion.action
        if action == (standing.action if standing else "withdrawn") and (is_only_of_the_term or not standing):
            return None
        rule = self._rule_for(action, occasion, precedents)
        facts = tuple(Fact(**each.model_dump(include=set(Fact.model_fields))) for each in verdicts)
        if standing and (standing.action, standing.rule, set(standing.facts)) == (action, rule.get("rule"), set(facts)):
            return None
        # A deleted post has no flags left to tell of it.
        known = earlier[0].model_dump(include={*_OF_A_POST, *_OF_THE_WAIT}) if earlier else {}
        known = known or {"author_id": verdicts[0].author_id}
        known |= self._as_flagged(post_id, verdicts) | {"first_decided_at": now}
        return PostDecision(
            **known | rule | (standing.model_dump(include=_OF_THE_WAIT) if standing else {}),
            id=key_of(occasion.decision_id, post_id, len(earlier)).hex(),
            sequence=len(earlier) + 1,
            change=occasion.change,
            action=action,
            previous_action=standing.action if standing else None,
            post_id=post_id,
            facts=facts,
            reviewer=occasion.reviewer,
            decision_id=occasion.decision_id,
            decided_at=now,
        )

    def _action_for(
        self, post_id: str, occasion: Occasion, precedents: Sequence[PostDecision]
    ) -> tuple[Action, list[Feedback]]:
        """The post's action, and the verdicts that bear it out.

        It is the one just named, or else that of the first precedent which a standing verdict still names.
        An action from a file or another tool is only a note: it orders nothing, and upholds nothing.
        """
        # The plus keeps SQLite from going through all of a wave's verdicts for each of its posts.
        rows = self._database.query(
            """SELECT record, EXISTS (
                SELECT 1 FROM history WHERE span = verdicts.span AND reviewer = verdicts.reviewer
                AND +decision_id IN (SELECT value FROM json_each(?))
            ) FROM verdicts WHERE post_id = ? AND verdict != 'withdrawn' ORDER BY serial""",
            *(orjson.dumps([occasion.decision_id, *(each.decision_id for each in precedents)]).decode(), post_id),
        )
        verdicts = [Feedback.model_validate_json(record) for record, _ in rows]
        ours = list(compress(verdicts, (is_ours for _, is_ours in rows)))
        for action in filter(None, (_ACTIONS.get(occasion.action), *(each.action for each in precedents))):
            if bearing := [each for each in ours if _ACTIONS.get(each.action) == action]:
                return action, bearing
        waits = self._database.value("SELECT 1 FROM flags WHERE post_id = ? AND waiting", post_id)
        is_cleared = not waits and {(each.verdict, each.action) for each in verdicts} == {("literal", None)}
        return ("leave", verdicts) if is_cleared else ("withdrawn", [])

    def _rule_for(self, action: Action, occasion: Occasion, precedents: Sequence[PostDecision]) -> dict[str, Any]:
        if action not in _NEED_A_RULE:
            return {}
        if occasion.rule:
            if occasion.rule not in self.rules:
                raise Refused("the team no longer has that rule")
            return self.rules[occasion.rule].model_dump(include=_OF_A_RULE)
        if occasion.change != "decided" or not occasion.action:
            for each in precedents:
                if each.action == action:
                    return each.model_dump(include=_OF_A_RULE)
        if self.rules:
            raise Refused("name the rule that the post breaks")
        return {}

    def _as_flagged(self, post_id: str, verdicts: Sequence[Feedback]) -> dict[str, Any]:
        places = {(each.field, each.start) for each in verdicts}
        sql = "SELECT record, seen_at FROM flags WHERE post_id = ? ORDER BY at_risk DESC, priority DESC, number"
        for record, seen_at in self._database.query(sql, post_id):
            flag = stored_flag(record)
            if (flag.field, flag.start) in places:
                return {name: getattr(flag, name) for name in (*_OF_A_POST, "area")} | {
                    "urgency": URGENCIES[0] if flag.type == SAMPLE else flag.urgency,
                    "flagged_at": datetime.fromtimestamp(seen_at, UTC),
                }
        return {}


def _undone_last(records: Sequence[PostDecision], occasion: Occasion) -> list[PostDecision]:
    """Those of undone decisions come last, so that an undo brings back the action and the rule from before."""
    # The record of an undo carries the `decision_id` that it undid.
    undone = {each.decision_id for each in records if each.change == "undone"}
    if occasion.change == "undone":
        undone.add(occasion.decision_id)
    return sorted(records, key=lambda each: each.decision_id in undone)
