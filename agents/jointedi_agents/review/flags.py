"""The flags that stand, as the desk keeps them."""

import time
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from jointedi_agents.review.grouping import Grouping
from jointedi_agents.review.outbox import Outbox
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import UNREADABLE
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import UnreadableRecord, first_mistake
from jointedi_core.fates import Fates
from jointedi_core.feedback.history import span_key
from jointedi_core.feedback.records import Feedback
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.intents import SELF_HARM, UNKNOWN_INTENT
from jointedi_core.post import Post
from jointedi_core.retraction import Retraction, is_before, is_delete, require_order
from jointedi_core.standing import Fate, is_current
from jointedi_core.stored import stored_flag

# Spot checks come after what calls for action, and before mentions.
_SAMPLE_PRIORITY = 0.3
# Records in one transaction. Few, because a moderator's request waits for the one that is under way.
_TRANSACTION_RECORDS = 50
_TRANSACTIONS_TO_FORGET = 1000
# For so long a decision on a deleted post can still be undone.
_UNDO_SECONDS = 600
_REPEATED = (
    *("post_id", "field", "start", "end", "sentence", "sentence_start"),
    *("author_id", "term", "meaning", "category", "model_version"),
)
_LANE = "(severity, area, intent, category, language)"


def verdict_fields(flag: Flag) -> dict[str, Any]:
    """What a verdict on it repeats."""
    return {name: getattr(flag, name) for name in _REPEATED} | {
        "flag_id": None if flag.type == SAMPLE else flag.flag_id
    }


def posted_at(record: Flag | Post, otherwise: float) -> float:
    """When Kafka got the post. Unlike the flag's own time, it stays the same when the post is judged again."""
    timestamp = record.source.get("timestamp")
    return timestamp / 1000 if isinstance(timestamp, int) and timestamp > 0 else otherwise


class FlagStore:
    """Every call blocks on the disk."""

    def __init__(self, store: FeedbackStore, outbox: Outbox) -> None:
        self._store = store
        self._database = store.database
        self._outbox = outbox
        self._grouping = Grouping(store.database)
        self._fates = Fates(store.database.query)

    def add(self, records: Iterable[tuple[Flag | Retraction, float]]) -> None:
        """Each with the time that it was published. It commits as it goes."""
        for batch in batches_by_size(
            (each for each in records if _is_sound(each[0])), lambda _: 1, _TRANSACTION_RECORDS
        ):
            with self._database.transaction():
                for record, seen_at in batch:
                    if isinstance(record, Retraction):
                        self._retract(record, seen_at)
                    else:
                        self._keep(record, seen_at)

    def take_over(self) -> None:
        """Moves in the flags of a store that 0.1 wrote, which its migration left in `handed_over`."""
        sql = "SELECT rowid, record, seen_at FROM handed_over ORDER BY rowid LIMIT 1000"
        while rows := self._database.query(sql):
            with self._database.transaction():
                self.add((stored_flag(record), seen_at) for _, record, seen_at in rows)
                self._database.query("DELETE FROM handed_over WHERE rowid <= ?", rows[-1][0])

    def forget_before(self, moment: float) -> None:
        """Drops what was seen before then. One call drops up to 50,000 flags, and leaves the rest for the next."""
        sql = "DELETE FROM flags WHERE number IN (SELECT number FROM flags WHERE seen_at < ? LIMIT ?) RETURNING post_id"
        for _ in range(_TRANSACTIONS_TO_FORGET):
            with self._database.transaction():
                posts = set(self._database.column(sql, moment, _TRANSACTION_RECORDS))
                for post_id in posts:
                    self._forget_if_unflagged(post_id)
            if not posts:
                break
        with self._database.transaction():
            for flag in self._fates.held.forget_old():
                self._forget_if_unflagged(flag.post_id)
        self._database.query("DELETE FROM departed_flags WHERE seen_at < ?", moment)
        self._fates.retractions.forget_before(moment)
        self._store.history.forget_deletions_before(moment)

    def forget_closed_deletions(self) -> None:
        """The flag of a person at risk outlives its post only until a moderator has closed it."""
        sql = """DELETE FROM flags INDEXED BY flags_of_deleted_posts WHERE deleted IS NOT NULL AND waiting = 0
            AND NOT EXISTS (SELECT 1 FROM verdicts WHERE span = flags.span AND reviewed_at > ?) RETURNING post_id"""
        with self._database.transaction():
            for post_id in set(self._database.column(sql, time.time() - _UNDO_SECONDS)):
                self._forget_if_unflagged(post_id)

    def numbered(self, number: int) -> Flag | None:
        record = self._database.value("SELECT record FROM flags WHERE number = ?", number)
        return stored_flag(record) if record else None

    def of_post(self, post_id: str) -> dict[int, Flag]:
        """By number."""
        rows = self._database.query("SELECT number, record FROM flags WHERE post_id = ? ORDER BY number", post_id)
        return {number: stored_flag(record) for number, record in rows}

    def may_show(self, post: Post) -> bool:
        """False for a post of the topic that has since been erased, deleted or edited."""
        names = [post.id, *filter(None, [post.platform_ids.get("id")])]
        with self._database.transaction():
            is_erased = not all(self._store.admits(name, post.author_id, posted_at(post, 0)) for name in names)
        return not is_erased and is_current(post, self._fates.retractions.about(post))

    def _keep(self, flag: Flag, seen_at: float) -> None:
        alias = flag.platform_ids.get("id")
        if not self._store.note_post(flag.post_id, flag.author_id, posted_at(flag, seen_at), alias):
            return
        fate = self._fates.weigh(flag)
        if not fate.stands:
            self._forget_if_unflagged(flag.post_id)
        if fate.retraction and is_delete(fate.retraction) and not self._has_live_flags(flag.post_id):
            # A delete under the alias or the author could not be traced to this post until now.
            self._drop_text_of_verdicts(flag.post_id)
        if not fate.stands:
            return
        if not fate.retraction and any(map(is_delete, self._fates.retractions.about(flag))):
            self._store.history.note_revived(flag.post_id)
        self._store_standing(flag, fate, seen_at)

    def _store_standing(self, flag: Flag, fate: Fate, seen_at: float) -> None:
        """A stored flag with its id gives way only to a later version, or to its deleted post's return."""
        sql = "SELECT record, deleted FROM flags WHERE flag_id = ?"
        for record, was_deleted in self._database.query(sql, flag.flag_id):
            known, is_restored = stored_flag(record), was_deleted and not fate.retraction
            if not (is_restored or _replaces(flag, known)):
                return
            if (flag.type, flag.rank, _lane(flag)) == (known.type, known.rank, _lane(known)):
                # It keeps its number, so a moderator who has it on screen is not disturbed.
                sql = "UPDATE flags SET record = ?, deleted = ? WHERE flag_id = ?"
                self._database.query(sql, flag.to_json().decode(), _how_deleted(fate), flag.flag_id)
                return
            self._database.query("DELETE FROM flags WHERE flag_id = ?", flag.flag_id)
        self._insert(flag, fate, seen_at)

    def _insert(self, flag: Flag, fate: Fate, seen_at: float) -> None:
        database, span = self._database, span_key(flag)
        priority = _SAMPLE_PRIORITY if flag.type == SAMPLE else flag.rank
        lane = database.value(f"SELECT lane FROM lanes WHERE {_LANE} = (?, ?, ?, ?, ?)", *_lane(flag))
        lane = lane or database.value(f"INSERT INTO lanes {_LANE} VALUES (?, ?, ?, ?, ?) RETURNING lane", *_lane(flag))
        sql = "SELECT 1 FROM answers WHERE span = ?1 AND coalesce(flag_id, ?2) = ?2"
        waiting = not database.value(sql, span, flag.flag_id)
        database.query(
            "INSERT INTO flags VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(flag.flag_id, flag.type, flag.post_id, span, flag.term, flag.category, lane, priority, seen_at),
            *(self._grouping.case_for(flag, priority, seen_at), waiting, flag.to_json().decode()),
            *(flag.is_at_risk, _how_deleted(fate)),
        )

    def _retract(self, retraction: Retraction, seen_at: float) -> None:
        for flag in self._fates.retract(retraction, seen_at, self._weigh_again):
            self._keep(flag, seen_at)

    def _weigh_again(self, retraction: Retraction) -> None:
        for post_id in self._posts_named_by(retraction):
            fates = {number: self._fates.weigh(flag) for number, flag in self.of_post(post_id).items()}
            for number, fate in fates.items():
                # Set also on a flag that is deleted next: a trigger copies it to `departed_flags` for the overview.
                if fate.retraction and is_delete(fate.retraction):
                    self._database.query("UPDATE flags SET deleted = ? WHERE number = ?", _how_deleted(fate), number)
                if not fate.stands:
                    self._database.query("DELETE FROM flags WHERE number = ?", number)
            self._forget_if_unflagged(post_id)
            if is_delete(retraction) and (not fates or any(fate.retraction for fate in fates.values())):
                self._drop_text_of_verdicts(post_id)
                if self._has_live_flags(post_id):
                    self._store.history.note_revived(post_id)

    def _posts_named_by(self, retraction: Retraction) -> list[str]:
        post_id, author_id = retraction.post_id, retraction.author_id
        if not post_id:
            sql = (
                "SELECT post_id FROM posts WHERE author_id = ?1 UNION SELECT post_id FROM history WHERE author_id = ?1"
            )
            return self._database.column(sql, author_id)
        # A stranger's delete must not drop the text of verdicts, which may outlast the flags that name the author.
        sql = "SELECT 1 FROM verdicts WHERE post_id = ? AND author_id != ?"
        is_strangers = author_id and self._database.value(sql, post_id, author_id)
        return [] if is_strangers else [post_id, *self._store.behind_alias(post_id)]

    def _has_live_flags(self, post_id: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM flags WHERE post_id = ? AND deleted IS NULL", post_id))

    def _drop_text_of_verdicts(self, post_id: str) -> None:
        # Sent again without their text, they tell every other store to drop it too.
        self._outbox.put(self._store.history.note_deleted(post_id))

    def _forget_if_unflagged(self, post_id: str) -> None:
        is_flagged = self._database.value("SELECT 1 FROM flags WHERE post_id = ? LIMIT 1", post_id)
        if not (is_flagged or self._fates.held.has_post(post_id)):
            self._store.forget_post(post_id)


def _is_sound(record: Flag | Retraction) -> bool:
    """Another program may write to the topics. A flag that can get no verdict would block its whole case."""
    try:
        require_order(record)
        if isinstance(record, Flag):
            said = {"reviewer": "anyone", "reviewed_at": 0, "verdict": "euphemistic", "text": record.text}
            Feedback.model_validate(verdict_fields(record) | said)
    except (UnreadableRecord, ValidationError) as error:
        UNREADABLE.inc()
        problem = first_mistake(error) if isinstance(error, ValidationError) else str(error)
        log.error("A record was passed over", type=record.type, problem=problem)
        return False
    return True


def _replaces(flag: Flag, known: Flag) -> bool:
    """Of two with one id, the later is kept, and then a flag before a sample."""
    return is_before(known, flag) or (not is_before(flag, known) and known.type == SAMPLE != flag.type)


def _how_deleted(fate: Fate) -> str | None:
    return (fate.retraction.cause or fate.retraction.reason) if fate.retraction else None


def _lane(flag: Flag) -> tuple[str, ...]:
    # A flag that 0.1 wrote has no priority, and may call a person at risk polite.
    was_at_risk = flag.priority is None and flag.area == SELF_HARM
    # Plain names are filed with the coded, so that the queue shows them unless it is told otherwise.
    severity = "coded" if was_at_risk or flag.severity == "plain" else flag.severity
    return severity, flag.area, flag.intent or UNKNOWN_INTENT, flag.category, flag.language
