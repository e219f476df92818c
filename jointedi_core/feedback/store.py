"""Each reviewer's latest verdict on each span. The result depends on neither the order nor the repeats of records."""

import math
from collections.abc import Iterable, Iterator

from jointedi_core.feedback.database import Database, key_of
from jointedi_core.feedback.records import Erasure, Feedback
from jointedi_core.flag import Flag
from jointedi_core.intents import INTENTS
from jointedi_core.settings import StoreSettings

_PAGE = 1000


def span_key(record: Feedback | Flag) -> bytes:
    marked = record.marked if isinstance(record, Feedback) else record.text
    return key_of(record.post_id, record.field, record.start, record.end, marked)


def open_store(settings: StoreSettings) -> "FeedbackStore":
    return FeedbackStore(Database(settings.store_path))


class FeedbackStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def add(self, records: Iterable[Feedback | Erasure]) -> int:
        """All or none. Returns how many verdicts were new, or how many rows were erased."""
        changed, erased = 0, False
        with self.database.transaction():
            for record in records:
                rows = self._erase(record) if isinstance(record, Erasure) else self._keep(record)
                changed += rows
                erased |= isinstance(record, Erasure) and rows > 0
        if erased:
            self.database.drop_old_pages()
        return changed

    def admits(self, post_id: str, author_id: str | None, when: float) -> bool:
        """False for what was erased."""
        if self._is_erased(key_of("author", author_id), when):
            # Other records of the post may not name its author.
            self._erase_post(post_id)
        return not self._is_erased(key_of("post", post_id), when)

    def note_alias(self, post_id: str, alias: str) -> None:
        """To erase the alias, before or after this, is to erase the post."""
        if self._is_erased(key_of("post", alias), math.inf):
            self._erase_post(post_id)
        elif not self._is_erased(key_of("post", post_id), math.inf):
            self.database.query("INSERT OR IGNORE INTO aliases VALUES (?, ?)", alias, post_id)

    def spelt_out(self, erasure: Erasure) -> list[Erasure]:
        """With one more for each post of an author or behind an alias, which another store may not know of."""
        aliased = self.database.query("SELECT post_id FROM aliases WHERE alias = ?", erasure.post_id)
        posts = [*self._posts_of(erasure), *(post_id for (post_id,) in aliased)]
        return [erasure, *(Erasure(erased_at=erasure.erased_at, post_id=post) for post in posts)]

    def verdicts(self) -> Iterator[Feedback]:
        """Oldest arrival first, without those withdrawn."""
        sql = "SELECT serial, record FROM verdicts WHERE serial > ? AND verdict != 'withdrawn' ORDER BY serial LIMIT ?"
        serial = 0
        while page := self.database.query(sql, serial, _PAGE):
            yield from (Feedback.model_validate_json(record) for _, record in page)
            serial = page[-1][0]

    def agreed(self, most: int) -> list[Feedback]:
        """For each of the latest wordings on which all agree and none is unsure, its first verdict.

        That carries the intent that any of them gave, unless they gave several.
        """
        rows = self.database.query(
            """SELECT record, min(reviewed_at) AS first, group_concat(DISTINCT json_extract(record, '$.intent'))
            FROM verdicts WHERE verdict != 'withdrawn' GROUP BY wording
            HAVING sum(verdict = 'unclear') = 0
            AND count(DISTINCT iif(verdict = 'literal', '', json_extract(record, '$.category'))) = 1
            ORDER BY first DESC, wording LIMIT ?""",
            most,
        )
        return [
            Feedback.model_validate_json(record).model_copy(update={"intent": intent if intent in INTENTS else None})
            for record, _, intent in rows
        ]

    def proposals(self) -> list[Feedback]:
        sql = "SELECT record FROM verdicts WHERE proposes_term AND verdict = 'euphemistic' ORDER BY serial DESC"
        return [Feedback.model_validate_json(record) for (record,) in self.database.query(sql)]

    def since(self, serial: int) -> tuple[int, int]:
        """On how many wordings verdicts have arrived after that serial number, and the number reached."""
        sql = "SELECT count(DISTINCT wording), max(serial) FROM verdicts WHERE serial > ? AND verdict != 'withdrawn'"
        ((count, reached),) = self.database.query(sql, serial)
        return count, reached or serial

    def _keep(self, feedback: Feedback) -> int:
        span, when = span_key(feedback), feedback.reviewed_at.timestamp()
        if not self.admits(feedback.post_id, feedback.author_id, when):
            return 0
        # With no intent, the record is as 0.1 stored it, so one that is read again is still a repeat.
        unsaid = None if feedback.intent else {"intent"}
        record = feedback.model_copy(update={"text": feedback.marked}).model_dump_json(exclude=unsaid)
        sql = "SELECT reviewed_at, record FROM verdicts WHERE span = ? AND reviewer = ?"
        # The record itself breaks a tie, so that every store breaks it alike.
        if any(earlier >= (when, record) for earlier in self.database.query(sql, span, feedback.reviewer)):
            return 0
        self.database.query(
            "INSERT OR REPLACE INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(span, key_of(feedback.sentence, feedback.start - feedback.sentence_start, feedback.marked)),
            *(feedback.reviewer, when, feedback.verdict, feedback.post_id, feedback.author_id),
            *(feedback.flag_id and (feedback.term or feedback.marked), feedback.proposes_term, record),
        )
        return 1

    def _erase(self, erasure: Erasure) -> int:
        if erasure.post_id:
            return self._erase_post(erasure.post_id)
        self._remember(key_of("author", erasure.author_id), erasure.erased_at.timestamp())
        return sum(map(self._erase_post, self._posts_of(erasure)))

    def _posts_of(self, erasure: Erasure) -> list[str]:
        posts = self.database.query(
            """SELECT post_id FROM verdicts WHERE author_id = ? AND reviewed_at <= ?
            UNION SELECT post_id FROM flags WHERE author_id = ? AND seen_at <= ?""",
            *(erasure.author_id, erasure.erased_at.timestamp()) * 2,
        )
        return [post_id for (post_id,) in posts]

    def _erase_post(self, post_id: str) -> int:
        self._remember(key_of("post", post_id), math.inf)
        others = self.database.query("DELETE FROM aliases WHERE alias = ? RETURNING post_id", post_id)
        self.database.query("DELETE FROM aliases WHERE post_id = ?", post_id)
        elsewhere = sum(self._erase_post(other) for (other,) in others)
        verdicts = self.database.query("DELETE FROM verdicts WHERE post_id = ? RETURNING 1", post_id)
        flags = self.database.query("DELETE FROM flags WHERE post_id = ? RETURNING 1", post_id)
        return elsewhere + len(verdicts) + len(flags)

    def _remember(self, subject: bytes, until: float) -> None:
        sql = "INSERT INTO erasures VALUES (?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
        self.database.query(sql, subject, until)

    def _is_erased(self, subject: bytes, when: float) -> bool:
        return bool(self.database.query("SELECT 1 FROM erasures WHERE subject = ? AND until >= ?", subject, when))
