"""From a proposed or discovered term to a live one, and back."""

import io
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.cards import passage_of
from jointedi_agents.review.flags import FlagStore
from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.posts_topic import PostSource
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.requests import Term, Upload
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.explaining import explain
from jointedi_core.feedback.database import key_of
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.inputs.tables import read_table
from jointedi_core.intents import NO_TERM
from jointedi_core.lexicon.rows import new_entry, parse_cells
from jointedi_core.limits import POST_CHARACTERS
from jointedi_core.policy import Policy
from jointedi_core.scorer import Scorer
from jointedi_core.text.folding import fold

_RECORDS_TRIED = 10_000
_USES_JUDGED = 200


class Terms:
    """Every call blocks, and may raise Refused. `open_scorer` is called when a term is first tried."""

    def __init__(
        self,
        store: FeedbackStore,
        flags: FlagStore,
        posts: PostSource,
        lexicon: LexiconFile,
        open_scorer: Callable[[], Scorer],
        policy: Policy,
    ) -> None:
        self._store = store
        self._database = store.database
        self._flags = flags
        self._posts = posts
        self._lexicon = lexicon
        self._scorer = cache(open_scorer)
        self._policy = policy

    def listing(self) -> dict[str, Any]:
        """The terms that wait for a lead, and the changes that leads have made."""
        closed = {_key(entry.term, entry.category) for entry in self._lexicon.current().entries}
        closed |= set(self._database.column("SELECT proposal FROM dismissed"))
        waiting: dict[bytes, dict[str, Any]] = {}
        for each in self._store.proposals():
            term = {"term": each.marked.lower(), "category": each.category, "meaning": each.meaning}
            origin = {"by": each.reviewer, "uses": 0, "example": None if each.text_dropped else passage_of(each)}
            waiting.setdefault(_key(each.marked, each.category), term | origin)["uses"] += 1
        for text, category, meaning, uses in self._database.query("SELECT * FROM discovered ORDER BY rowid"):
            term = {"term": text, "category": category, "meaning": meaning}
            waiting.setdefault(_key(text, category), term | {"by": None, "uses": uses, "example": None})
        return {
            "waiting": [term for key, term in waiting.items() if key not in closed],
            "changes": self._database.query("SELECT * FROM lexicon_changes ORDER BY rowid DESC"),
            "why_fixed": self._lexicon.why_fixed,
        }

    def switched_off(self, terms: list[str]) -> list[str] | None:
        """Those of them that the lexicon lacks. None if it cannot be changed from here."""
        if self._lexicon.why_fixed:
            return None
        live = {entry.term for entry in self._lexicon.current().entries}
        return [term for term in terms if term not in live and term != NO_TERM]

    def add_discovered(self, upload: Upload) -> dict[str, int]:
        """All of a file from `lexicon discover`, or none. Its examples are not kept: no erasure could find them."""
        found = []
        try:
            for row in read_table(io.StringIO(upload.text.removeprefix("\ufeff"), newline=""), ["term"], "The file"):
                try:
                    if row.problem or "\ufffd" in row.cells["term"]:
                        raise ValueError(row.problem or "its bytes do not decode; save the file as CSV in UTF-8")
                    entry = new_entry(parse_cells({n: row.cells.get(n, "") for n in ("term", "category", "meaning")}))
                except ValueError as mistake:
                    raise Refused(f"line {row.line}: {mistake}") from None
                uses = row.cells.get("uses", "").strip()
                found.append((entry.term, entry.category, entry.meaning, uses if uses.isdecimal() else None))
        except JointEDIError as problem:
            raise Refused(str(problem).rstrip(".")) from None
        with self._database.transaction():
            for values in found:
                self._database.query("INSERT OR REPLACE INTO discovered VALUES (?, ?, ?, ?)", *values)
        return {"read": len(found)}

    def dismiss(self, term: Term) -> None:
        self._database.query("INSERT OR IGNORE INTO dismissed VALUES (?)", _key(term.term, term.category))

    def try_out(self, term: Term) -> dict[str, Any]:
        """What the entry would flag in the latest posts. It publishes and keeps nothing."""
        try:
            lexicon = self._lexicon.current().only(self._row_of(term))
        except ValueError as mistake:
            raise Refused(str(mistake)) from None
        detector = Detector(self._scorer(), lexicon, self._policy)
        posts = [post for post in self._posts.recent(_RECORDS_TRIED) if post.characters <= POST_CHARACTERS]
        judged, using, asked = [], 0, 0
        for post in posts:
            if (count := len(detector.find(post).occurrences)) and self._flags.may_show(post):
                using += 1
                if asked < _USES_JUDGED:
                    judged.append(post)
                    asked += count
        uses = [use for use in explain(detector, judged) if use.score is not None]
        return {
            "posts": len(posts),
            "using": using,
            "uses": [
                {"post_id": use.post_id, "flagged": use.flagged, "score": use.score, "passage": passage_of(use)}
                for use in sorted(uses, key=lambda use: -(use.score or 0))
            ],
        }

    def accept(self, who: Moderator, term: Term) -> None:
        self._lexicon.accept(self._row_of(term))
        self._note(who, "accepted", term)

    def switch_off(self, who: Moderator, term: Term) -> None:
        if term.term == NO_TERM:
            raise Refused("people at risk are found without the lexicon, and that cannot be switched off")
        self._lexicon.switch_off(term.term)
        self._note(who, "switched off", term)

    def switch_on(self, who: Moderator, term: Term) -> None:
        self._lexicon.switch_on(term.term)
        self._note(who, "switched on", term)

    def _row_of(self, term: Term) -> dict[str, str]:
        """A new entry joins its category's usual area, so that the team's thresholds and priorities apply to it."""
        try:
            given, lexicon = parse_cells(term.cells), self._lexicon.current()
        except ValueError as mistake:
            raise Refused(str(mistake)) from None
        key, usual = _key(given["term"], given.get("category")), lexicon.usual_kind(given.get("category", ""))
        is_new = all(_key(entry.term, entry.category) != key for entry in lexicon.entries)
        return term.cells | {"area": usual[1]} if usual and is_new else term.cells

    def _note(self, who: Moderator, change: str, term: Term) -> None:
        sql = "INSERT INTO lexicon_changes VALUES (?, ?, ?, ?)"
        self._database.query(sql, time.time(), who.name, change, term.term)


def _key(term: str, category: str | None) -> bytes:
    return key_of(fold(term), category)
