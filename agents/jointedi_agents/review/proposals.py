"""The terms that wait for a lead: from the watch, from moderators and from files."""

import io
import math
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.cards import passage_of
from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.requests import Term, Upload
from jointedi_agents.watch.findings import STRONG_SCORE, Finding, FindingsFile
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import key_of
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.inputs.tables import read_table
from jointedi_core.lexicon.rows import new_entry, parse_cells
from jointedi_core.text.folding import fold

# A dismissal lapses once the term is used this many times as often.
_SURGE = 3
_COUNT = re.compile(r"\d{1,15}")


class _Dismissal(NamedTuple):
    proposal: bytes
    term: str | None
    is_dismissed: bool
    uses: int | None
    lead: str | None
    made_at: float

    def has_lapsed(self, proposal: dict[str, Any]) -> bool:
        is_new_surge = proposal.get("since", 0) > self.made_at
        return is_new_surge or bool(self.uses and (proposal["uses"] or 0) >= _SURGE * self.uses)


class Proposals:
    """Every call blocks, and may raise Refused."""

    def __init__(self, store: FeedbackStore, lexicon: LexiconFile, findings: FindingsFile) -> None:
        self._store = store
        self._database = store.database
        self._lexicon = lexicon
        self._findings = findings

    def listing(self) -> dict[str, Any]:
        standing = {each.proposal: each for each in self._dismissals()}
        listed: dict[str, list[Any]] = {"rising": [], "waiting": [], "dismissed": []}
        for key, proposal in self._open().items():
            last = standing.get(key)
            if last and last.is_dismissed and not last.has_lapsed(proposal):
                listed["dismissed"].append(proposal | {"lead": last.lead, "dismissed_at": last.made_at})
            else:
                is_back = bool(last and last.is_dismissed)
                listed["rising" if "trend" in proposal else "waiting"].append(proposal | {"is_back": is_back})
        findings = self._findings.read()
        return listed | {"watch": {"looked_at": findings.looked_at, "has_past": bool(findings.past_texts)}}

    def counts(self) -> dict[str, int]:
        listed = self.listing()
        strong = sum(each["is_strong"] for each in listed["rising"])
        return {"strong": strong, "other": len(listed["rising"]) + len(listed["waiting"]) - strong}

    def found(self, term: str) -> Finding | None:
        return next((each for each in self._findings.read().words if each.term == term), None)

    def log(self) -> list[tuple[float, str, str, str]]:
        """Each dismissal, and each undoing of one: when, by whom, which of the two, and the term."""
        held = {key: proposal["term"] for key, proposal in self._all()}
        return [
            (each.made_at, each.lead, "dismissed" if each.is_dismissed else "undid dismissal", term)
            for each in self._dismissals()
            if each.lead and (term := each.term or held.get(each.proposal, "(no longer held)"))
        ]

    def set_dismissed(self, who: Moderator, term: Term, is_dismissed: bool) -> None:
        """It means the proposal of that term and category if there is one, and otherwise the watch's of that term."""
        proposals = dict(self._all())
        key = next((key for key in (_key(term.term, term.category), _key(term.term)) if key in proposals), None)
        if not key:
            raise Refused("it is no longer proposed")
        proposal = proposals[key]
        # What a moderator marked is a part of one post, which may be erased.
        kept_term = None if proposal["by"] else proposal["term"]
        dismissal = _Dismissal(key, kept_term, is_dismissed, proposal["uses"], who.name, time.time())
        self._database.query("INSERT INTO dismissals VALUES (?, ?, ?, ?, ?, ?)", *dismissal)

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
                uses = _COUNT.fullmatch(row.cells.get("uses", "").strip())
                found.append((entry.term, entry.category, entry.meaning, int(uses[0]) if uses else None))
        except JointEDIError as problem:
            raise Refused(str(problem).rstrip(".")) from None
        with self._database.transaction():
            for values in found:
                self._database.query("INSERT OR REPLACE INTO discovered VALUES (?, ?, ?, ?)", *values)
        return {"read": len(found)}

    def _dismissals(self) -> list[_Dismissal]:
        return list(map(_Dismissal._make, self._database.query("SELECT * FROM dismissals ORDER BY rowid")))

    def _open(self) -> dict[bytes, dict[str, Any]]:
        """Those that the lexicon lacks, and that no lead has acted on since they arose."""
        senses = self._lexicon.current().senses
        changed = {fold(term): at for term, at in self._database.query("SELECT term, made_at FROM lexicon_changes")}
        return {
            key: proposal
            for key, proposal in self._all()
            if proposal["category"] not in senses.get(fold(proposal["term"]), ())
            and changed.get(fold(proposal["term"]), 0) < proposal.get("since", math.inf)
        }

    def _all(self) -> Iterator[tuple[bytes, dict[str, Any]]]:
        # The model may change its mind about the category, and that must not undo a dismissal.
        for found in self._findings.read().words:
            origin = {"by": None, "is_strong": found.score >= STRONG_SCORE}
            yield _key(found.term), found.model_dump(exclude={"examples"}) | origin
        waiting: dict[bytes, dict[str, Any]] = {}
        for each in self._store.proposals():
            term = {"term": each.marked.lower(), "category": each.category, "meaning": each.meaning}
            report = {"by": each.reviewer, "uses": 0, "example": None if each.text_dropped else passage_of(each)}
            waiting.setdefault(_key(each.marked, each.category), term | report)["uses"] += 1
        for text, category, meaning, uses in self._database.query("SELECT * FROM discovered ORDER BY rowid"):
            term = {"term": text, "category": category, "meaning": meaning}
            waiting.setdefault(_key(text, category), term | {"by": None, "uses": uses, "example": None})
        yield from waiting.items()


def _key(term: str, category: str | None = None) -> bytes:
    return key_of(fold(term), category)
