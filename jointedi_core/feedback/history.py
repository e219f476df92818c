"""Every verdict that arrived, and from those the one that stands for each reviewer and span."""

import math
import time

from jointedi_core.feedback.database import Database, key_of
from jointedi_core.feedback.records import Feedback, key_of_span
from jointedi_core.flag import Flag

_REMOVED = "removed"
# Stored only where set, so that a record that an earlier release stored is still a repeat when it is read again.
_LATER_FIELDS = ("intent", "decision_id", "corrected_by", "text_dropped", "span_hash")
# All that changes in a record when its text is dropped.
_OF_THE_TEXT = "'$.sentence', '$.sentence_start', '$.text_dropped', '$.text', '$.span_hash'"
_OF_ONE = "FROM history WHERE span = ? AND reviewer = ?"
_LATEST_FIRST = "ORDER BY reviewed_at DESC, said DESC"


def span_key(record: Feedback | Flag) -> bytes:
    if isinstance(record, Feedback):
        return record.span
    return key_of_span(record.post_id, record.field, record.start, record.end, record.text)


class History:
    """Only erasure takes a verdict out, and only the deletion of its post changes one: it loses the post's text.

    Call what writes within a transaction.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, feedback: Feedback) -> bool:
        """Whether it changed what stands. A repeat changes nothing, and so brings no text back."""
        span, when, record = span_key(feedback), feedback.reviewed_at.timestamp(), _stored(feedback)
        known = self._database.value(
            f"""SELECT record {_OF_ONE} AND reviewed_at = ?
            AND json_remove(record, {_OF_THE_TEXT}) = json_remove(?, {_OF_THE_TEXT})""",
            *(span, feedback.reviewer, when, record),
        )
        # An export has what stands, which may differ from the record that arrived by its action.
        if record in (known, self._standing(span, feedback.reviewer)):
            return False
        if not known:
            sql = "INSERT INTO history (span, reviewer, reviewed_at, post_id, record) VALUES (?, ?, ?, ?, ?)"
            self._database.query(sql, span, feedback.reviewer, when, feedback.post_id, record)
        changed = not known and self._settle(span, feedback.reviewer, feedback.post_id)
        if feedback.text_dropped:
            self.note_deleted(feedback.post_id)
        return changed

    def note_deleted(self, post_id: str) -> list[int]:
        """Drops the post's text from its verdicts, now and to come. Returns the serials of those that stand."""
        sql = "INSERT OR IGNORE INTO deletions VALUES (?, ?)"
        self._database.query(sql, key_of("post", post_id), time.time())
        return [
            self.latest(span, reviewer)[0]
            for span, reviewer in self._database.query("SELECT span, reviewer FROM verdicts WHERE post_id = ?", post_id)
            if self._settle(span, reviewer, post_id)
        ]

    def note_revived(self, post_id: str) -> None:
        """A later post has taken a deleted one's id."""
        self._database.query("DELETE FROM deletions WHERE subject = ?", key_of("post", post_id))

    def forget_deletions_before(self, moment: float) -> None:
        self._database.query("DELETE FROM deletions WHERE noted_at < ?", moment)

    def latest(self, span: bytes, reviewer: str) -> tuple[int, Feedback]:
        """With its serial. There must be one."""
        ((serial, record),) = self._database.query(
            f"SELECT serial, record {_OF_ONE} {_LATEST_FIRST} LIMIT 1", span, reviewer
        )
        return serial, Feedback.model_validate_json(record)

    def as_it_stood(self, span: bytes, reviewer: str, before: float = math.inf) -> Feedback | None:
        """The latest verdict until then. If it names no action, it has that of the last one since any withdrawal."""
        until, values = f"{_OF_ONE} AND reviewed_at < ?", (span, reviewer, before)
        if not (record := self._database.value(f"SELECT record {until} {_LATEST_FIRST} LIMIT 1", *values)):
            return None
        action = self._database.value(
            f"""SELECT iif(verdict = 'withdrawn', NULL, action) {until}
            AND (action IS NOT NULL OR verdict = 'withdrawn') {_LATEST_FIRST} LIMIT 1""",
            *values,
        )
        return Feedback.model_validate_json(record).model_copy(update={"action": action})

    def _standing(self, span: bytes, reviewer: str) -> str | None:
        return self._database.value("SELECT record FROM verdicts WHERE span = ? AND reviewer = ?", span, reviewer)

    def _settle(self, span: bytes, reviewer: str, post_id: str) -> bool:
        """Makes `verdicts` agree with the history. Returns whether it had to."""
        # A deleted post that has a verdict is remembered for ever, so that no repeat brings its text back.
        sql = "UPDATE deletions SET noted_at = ? WHERE subject = ? RETURNING 1"
        if self._database.query(sql, math.inf, key_of("post", post_id)):
            self._drop_text(span, reviewer)
        feedback = self.as_it_stood(span, reviewer)
        if not feedback or (record := _stored(feedback)) == self._standing(span, reviewer):
            return False
        self._database.query("DELETE FROM verdicts WHERE span = ? AND reviewer = ?", span, reviewer)
        self._database.query(
            "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(span, key_of(feedback.sentence, feedback.start - feedback.sentence_start, feedback.marked)),
            *(reviewer, feedback.reviewed_at.timestamp(), feedback.verdict, post_id, feedback.author_id),
            *(feedback.flag_id and (feedback.term or feedback.marked), feedback.proposes_term, record),
        )
        return True

    def _drop_text(self, span: bytes, reviewer: str) -> None:
        """From each record of the span. A latest one that confirmed and removed the post keeps it, as evidence."""
        rows = self._database.query(f"SELECT serial, record {_OF_ONE} {_LATEST_FIRST}", span, reviewer)
        records = [Feedback.model_validate_json(record) for _, record in rows]
        kept = [each.without_text() for each in records]
        standing = self.as_it_stood(span, reviewer)
        whole = next((each for each in records if not each.text_dropped), None)
        if whole and standing and (standing.verdict, standing.action) == ("euphemistic", _REMOVED):
            text = whole.model_dump(include={"sentence", "sentence_start", "text_dropped", "span_hash"})
            kept[0] = kept[0].model_copy(update=text)
        for (serial, _), feedback in zip(rows, kept, strict=True):
            self._database.query("UPDATE history SET record = ? WHERE serial = ?", _stored(feedback), serial)


def _stored(feedback: Feedback) -> str:
    unsaid = {name for name in _LATER_FIELDS if not getattr(feedback, name)}
    return feedback.model_copy(update={"text": feedback.marked}).model_dump_json(exclude=unsaid)
