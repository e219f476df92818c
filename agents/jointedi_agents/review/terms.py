"""From a proposed or discovered term to a live one, and back."""

import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.cards import Passage, passage_of
from jointedi_agents.review.flags import FlagStore
from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.posts_topic import PostSource
from jointedi_agents.review.proposals import Proposals
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.requests import Acceptance, Term
from jointedi_agents.watch.findings import FindingsFile, Place, digest_of
from jointedi_core.context import context_bounds
from jointedi_core.detector import Detector
from jointedi_core.discovery.proposal import EXAMPLES
from jointedi_core.explaining import explain
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.intents import NO_TERM
from jointedi_core.limits import POST_CHARACTERS
from jointedi_core.policy import Policy
from jointedi_core.scorer import Scorer

_RECORDS_TRIED = 10_000
_USES_JUDGED = 200
_BACKFILLS_SHOWN = 10


class Terms:
    """Every call blocks, and may raise Refused. `open_scorer` is called when a term is first tried."""

    def __init__(
        self,
        store: FeedbackStore,
        flags: FlagStore,
        posts: PostSource,
        lexicon: LexiconFile,
        findings: FindingsFile,
        open_scorer: Callable[[], Scorer],
        policy: Policy,
    ) -> None:
        self.proposals = Proposals(store, lexicon, findings)
        self._database = store.database
        self._flags = flags
        self._posts = posts
        self._lexicon = lexicon
        self._scorer = cache(open_scorer)
        self._policy = policy

    def listing(self) -> dict[str, Any]:
        """The terms that wait for a lead, and the changes that leads have made."""
        changes = [*self._database.query("SELECT * FROM lexicon_changes"), *self.proposals.log()]
        return self.proposals.listing() | {
            "changes": sorted(changes, reverse=True),
            "backfills": self._database.query("SELECT * FROM backfills ORDER BY rowid DESC LIMIT ?", _BACKFILLS_SHOWN),
            "why_fixed": self._lexicon.why_fixed,
        }

    def examples(self, term: Term) -> dict[str, Any]:
        """Of a word that the watch found. They are read from the posts topic now, so none outlives its post."""
        found = self.proposals.found(term.term)
        return {"examples": list(islice(self._uses_at(found.examples if found else []), EXAMPLES))}

    def _uses_at(self, places: list[Place]) -> Iterator[Passage]:
        for first in range(0, len(places), EXAMPLES):
            part = places[first : first + EXAMPLES]
            posts = self._posts.at([(place.partition, place.offset) for place in part])
            shown = [post for post in posts if self._flags.may_show(post)]
            texts = {digest_of(p.id, text): (p.id, field, text) for p in shown for field, text in p.texts.items()}
            for place in (place for place in part if place.digest in texts):
                post_id, field, text = texts[place.digest]
                left, right = context_bounds(text, place.start, place.end)
                yield Passage(
                    post_id=post_id,
                    field=field,
                    start=left,
                    text=text[left:right],
                    marks=[(place.start, place.end)],
                    may_go_on=right < len(text),
                )

    def switched_off(self, terms: list[str]) -> list[str] | None:
        """Those of them that the lexicon lacks. None if it cannot be changed from here."""
        if self._lexicon.why_fixed:
            return None
        live = {entry.term for entry in self._lexicon.current().entries}
        return [term for term in terms if term not in live and term != NO_TERM]

    def try_out(self, term: Term) -> dict[str, Any]:
        """What the entry would flag in the latest posts. It publishes and keeps nothing."""
        detector = Detector(self._scorer(), self._lexicon.as_if_accepted(term.cells), self._policy)
        posts = [post for post in self._posts.recent(_RECORDS_TRIED) if post.characters <= POST_CHARACTERS]
        judged, using, asked = [], 0, 0
        for place, found in detector.find_all(posts).items():
            post, count = posts[place], sum(not each.match.is_sentence for each in found.occurrences)
            if count and self._flags.may_show(post):
                using += 1
                if asked < _USES_JUDGED:
                    judged.append(post)
                    asked += count
        uses = [use for use in explain(detector, judged) if use.score is not None and use.term != NO_TERM]
        return {
            "posts": len(posts),
            "using": using,
            "uses": [
                {"post_id": use.post_id, "flagged": use.flagged, "score": use.score, "passage": passage_of(use)}
                for use in sorted(uses, key=lambda use: -(use.score or 0))
            ],
        }

    def accept(self, who: Moderator, term: Acceptance) -> None:
        self._lexicon.accept(term.cells, replace=term.replace)
        self._note(who, "accepted", term)

    def adopt(self, who: Moderator, term: Acceptance) -> dict[str, Any]:
        """Tries, accepts and backfills. It stops if the trial finds uses, and flags none of them."""
        trial = self.try_out(term)
        if accepted := not trial["uses"] or any(use["flagged"] for use in trial["uses"]):
            self.accept(who, term)
            self._database.query("INSERT INTO backfills VALUES (?, ?, NULL)", term.term, time.time())
        return trial | {"accepted": accepted}

    def switch_off(self, who: Moderator, term: Term) -> None:
        if term.term == NO_TERM:
            raise Refused("people at risk are found without the lexicon, and that cannot be switched off")
        self._lexicon.switch_off(term.term)
        self._note(who, "switched off", term)

    def switch_on(self, who: Moderator, term: Term) -> None:
        self._lexicon.switch_on(term.term)
        self._note(who, "switched on", term)

    def _note(self, who: Moderator, change: str, term: Term) -> None:
        sql = "INSERT INTO lexicon_changes VALUES (?, ?, ?, ?)"
        self._database.query(sql, time.time(), who.name, change, term.term)
