"""Each reviewer's latest verdict on each span. The result depends on neither the order nor the repeats of records."""

from collections.abc import Iterable, Iterator

from jointedi_core.feedback.database import Database
from jointedi_core.feedback.erasures import Erasures
from jointedi_core.feedback.history import History
from jointedi_core.feedback.records import Erasure, Feedback
from jointedi_core.intents import INTENTS
from jointedi_core.settings import StoreSettings

_PAGE = 1000


def open_store(settings: StoreSettings) -> "FeedbackStore":
    return FeedbackStore(Database(settings.store_path))


class FeedbackStore:
    """Verdicts, their history, and what was erased. Every call blocks on the disk, and may raise JointEDIError."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.history = History(database)
        self.erasures = Erasures(database)

    def add(self, records: Iterable[Feedback | Erasure]) -> int:
        """All or none. Returns how many verdicts were new, or how many verdicts and flagged posts were erased."""
        changed, erased = 0, False
        with self.database.transaction():
            for record in records:
                rows = self._erase(record) if isinstance(record, Erasure) else self._keep(record)
                changed += rows
                erased |= isinstance(record, Erasure) and rows > 0
        if erased:
            self.database.drop_old_pages(patience_seconds=1)
        return changed

    def admits(self, post_id: str, author_id: str | None, when: float) -> bool:
        """False for what was erased. If it is the author who was, this erases the post too, so it may write."""
        if self.erasures.has_author(author_id, when):
            # Other records of the post may not name its author.
            self._erase_post(post_id)
        return not self.erasures.has_post(post_id)

    def note_post(self, post_id: str, author_id: str | None, posted_at: float, alias: str | None = None) -> bool:
        """Gives the post a row in `posts`, which erasure deletes with all that refers to it. False if it is erased."""
        if alias:
            self._note_alias(post_id, alias)
        if admitted := self.admits(post_id, author_id, posted_at):
            self.database.query(
                """INSERT INTO posts VALUES (?, ?, ?) ON CONFLICT DO UPDATE
                SET author_id = coalesce(author_id, excluded.author_id),
                posted_at = min(posted_at, excluded.posted_at)""",
                *(post_id, author_id, posted_at),
            )
        return admitted

    def forget_post(self, post_id: str) -> None:
        """Undoes `note_post`. An alias stays while there is a verdict to erase by it."""
        self.database.query("DELETE FROM posts WHERE post_id = ?", post_id)
        sql = "DELETE FROM aliases WHERE post_id = ?1 AND NOT EXISTS (SELECT 1 FROM verdicts WHERE post_id = ?1)"
        self.database.query(sql, post_id)

    def behind_alias(self, alias: str | None) -> list[str]:
        return self.database.column("SELECT post_id FROM aliases WHERE alias = ?", alias)

    def held_of(self, post_ids: Iterable[str]) -> tuple[int, int]:
        """How many verdicts those posts have, and how many of the posts have flags."""
        distinct = set(post_ids)
        verdicts, flagged = (
            sum(self.database.value(f"SELECT count(*) FROM {table} WHERE post_id = ?", post) for post in distinct)
            for table in ("verdicts", "posts")
        )
        return verdicts, flagged

    def _note_alias(self, post_id: str, alias: str) -> None:
        """To erase the alias, before or after this, is to erase the post."""
        if self.erasures.has_post(alias):
            self._erase_post(post_id)
        elif not self.erasures.has_post(post_id):
            self.database.query("INSERT OR IGNORE INTO aliases VALUES (?, ?)", alias, post_id)

    def spelt_out(self, erasure: Erasure) -> list[Erasure]:
        """The erasure, and one for each post of its author or behind its alias, which another store may not know."""
        posts = [*self._posts_of(erasure), *self.behind_alias(erasure.post_id)]
        return [erasure, *(Erasure(erased_at=erasure.erased_at, post_id=post) for post in posts)]

    def verdicts(self, *, also_without_text: bool = False) -> Iterator[Feedback]:
        """Oldest arrival first, without those withdrawn. Those whose text went with their post come only if asked."""
        sql = """SELECT serial, record FROM verdicts WHERE serial > ? AND verdict != 'withdrawn' AND text_dropped <= ?
            ORDER BY serial LIMIT ?"""
        serial = 0
        while page := self.database.query(sql, serial, also_without_text, _PAGE):
            yield from (Feedback.model_validate_json(record) for _, record in page)
            serial = page[-1][0]

    def agreed(self, most: int) -> list[Feedback]:
        """For each of the latest wordings on which all agree and none is unsure, its first verdict.

        That carries the intent that any of them gave, unless they gave several.
        """
        rows = self.database.query(
            """SELECT record, min(reviewed_at) AS first, group_concat(DISTINCT json_extract(record, '$.intent'))
            FROM verdicts WHERE verdict != 'withdrawn' AND NOT text_dropped GROUP BY wording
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
        sql = """SELECT count(DISTINCT wording), max(serial) FROM verdicts
            WHERE serial > ? AND verdict != 'withdrawn' AND NOT text_dropped"""
        ((count, reached),) = self.database.query(sql, serial)
        return count, reached or serial

    def _keep(self, feedback: Feedback) -> int:
        is_admitted = self.admits(feedback.post_id, feedback.author_id, feedback.reviewed_at.timestamp())
        return int(is_admitted and self.history.append(feedback))

    def _erase(self, erasure: Erasure) -> int:
        if erasure.post_id:
            return self._erase_post(erasure.post_id)
        self.erasures.add(erasure)
        return sum(map(self._erase_post, self._posts_of(erasure)))

    def _posts_of(self, erasure: Erasure) -> list[str]:
        posts = self.database.query(
            """SELECT post_id FROM history WHERE author_id = ? AND reviewed_at <= ?
            UNION SELECT post_id FROM posts WHERE author_id = ? AND posted_at <= ?""",
            *(erasure.author_id, erasure.erased_at.timestamp()) * 2,
        )
        return [post_id for (post_id,) in posts]

    def _erase_post(self, post_id: str) -> int:
        self.erasures.add_post(post_id)
        others = self.database.query("DELETE FROM aliases WHERE alias = ? RETURNING post_id", post_id)
        self.database.query("DELETE FROM aliases WHERE post_id = ?", post_id)
        elsewhere = sum(self._erase_post(other) for (other,) in others)
        verdicts = self.database.query("DELETE FROM verdicts WHERE post_id = ? RETURNING 1", post_id)
        self.database.query("DELETE FROM history WHERE post_id = ?", post_id)
        flagged = self.database.query("DELETE FROM posts WHERE post_id = ? RETURNING 1", post_id)
        return elsewhere + len(verdicts) + len(flagged)
