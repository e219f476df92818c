"""Which case a flag belongs to: its post's, a wave's of like posts, an author's run, or a new one."""

from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

import orjson

from jointedi_agents.review.likeness import are_near_identical, pairs_of, share_a_template, words_of
from jointedi_core.feedback.database import Database, key_of
from jointedi_core.flag import Flag
from jointedi_core.intents import HARMFUL_INTENTS, RISK_AREAS
from jointedi_core.limits import CASE_FLAGS, CASE_POSTS

# A case is filed under hashes of some pairs of words: those beside the term, and this many with the lowest hashes.
# Two posts of a wave nearly always share one of them.
_LOWEST_PAIRS = 3
_CASES_A_KEY = 4
_RUN_GAP_SECONDS = 3600


class _Traits(NamedTuple):
    flag: Flag
    kind: int
    author: int | None
    # None where the post may join no wave.
    words: list[str] | None
    # Under which like posts look for its case.
    keys: list[int]
    # One more key, for the term alone. Only waves are filed under it, so single posts cannot crowd them out.
    wave_key: int

    @classmethod
    def of(cls, flag: Flag) -> Self:
        kind = _kind(flag)
        author = _hash(kind, flag.area, flag.severity, flag.author_id) if flag.author_id else None
        words = None if _is_personal(flag) else words_of(flag.sentence)
        pairs = [] if words is None else _telling_pairs(flag, words)
        # 16 bits of a pair are too few to read its words back from.
        keys = [_hash(kind, flag.term, pair & 0xFFFF) for pair in pairs]
        return cls(flag, kind, author, words, keys, _hash(kind, flag.term))

    def is_like(self, sentence: str | None) -> bool:
        if self.words is None or sentence is None:
            return False
        other = words_of(sentence)
        # People who merely talk of a thing often do so in the same few words.
        may_be_template = self.flag.intent in HARMFUL_INTENTS
        return are_near_identical(self.words, other) or (
            may_be_template and share_a_template(self.words, other, words_of(self.flag.text))
        )


class Grouping:
    """Call it within a transaction, and insert the flag in the same one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def case_for(self, flag: Flag, priority: float, seen_at: float) -> int:
        """A post goes where its most urgent kind of flag belongs, so this may move the post's other flags.

        A person at risk joins no case that has been dealt, since it may be on a screen or have been skipped.
        """
        siblings = self._database.query(
            """SELECT case_id, kind, priority, at_risk, was_dealt, posts
            FROM flags INDEXED BY flags_by_post JOIN cases USING (case_id)
            WHERE post_id = ? AND waiting ORDER BY at_risk DESC, priority DESC LIMIT 1""",
            flag.post_id,
        )
        for case_id, kind, highest, at_risk, was_dealt, posts in siblings:
            belongs = priority <= highest or kind == _kind(flag)
            if (at_risk and belongs and not was_dealt) if flag.is_at_risk else (at_risk or belongs):
                self._database.query("UPDATE cases SET flags = flags + 1 WHERE case_id = ?", case_id)
                if posts == 1 and kind == _kind(flag):
                    # The next post of its wave may have only this term flagged.
                    self._file_under(_Traits.of(flag).keys, case_id)
                return int(case_id)
        traits = _Traits.of(flag)
        case_id = self._join(traits, seen_at) or self._open(traits, seen_at)
        if siblings:
            sql = "UPDATE flags SET case_id = ? WHERE post_id = ? AND waiting RETURNING 1"
            moved = len(self._database.query(sql, case_id, flag.post_id))
            self._database.query("UPDATE cases SET flags = flags + ? WHERE case_id = ?", moved, case_id)
        return case_id

    def _join(self, traits: _Traits, seen_at: float) -> int | None:
        """A case is all one wave or all one author's, so that the two never chain into a heap of unlike posts."""
        keys = [traits.wave_key, *traits.keys, traits.author]
        for case_id, author, was_wave, last_at in self._database.query(
            """SELECT DISTINCT cases.case_id, author, is_wave, last_at FROM json_each(?) AS wanted CROSS JOIN cases
            WHERE cases.case_id IN (SELECT case_id FROM case_keys WHERE key = wanted.value ORDER BY 1 DESC LIMIT ?)
            AND posts < ? AND flags < ? AND NOT (? AND was_dealt)
            AND EXISTS (SELECT 1 FROM queue WHERE queue.case_id = cases.case_id)
            ORDER BY is_wave DESC, posts DESC, cases.case_id""",
            *(orjson.dumps(keys).decode(), _CASES_A_KEY, CASE_POSTS, CASE_FLAGS, traits.flag.is_at_risk),
        ):
            is_wave = bool(was_wave) and traits.is_like(self._sentence_in(case_id, traits.flag.term))
            is_theirs = author is not None and author == traits.author
            if is_wave or (is_theirs and abs(seen_at - last_at) <= _RUN_GAP_SECONDS):
                self._database.query(
                    """UPDATE cases SET author = ?, is_wave = ?, posts = posts + 1, flags = flags + 1,
                    last_at = max(last_at, ?) WHERE case_id = ?""",
                    *(author if is_theirs else None, is_wave, seen_at, case_id),
                )
                self._file_under([traits.wave_key] if is_wave else [], case_id)
                return int(case_id)
        return None

    def _sentence_in(self, case_id: int, term: str) -> str | None:
        return self._database.value(
            """SELECT json_extract(record, '$.sentence') FROM flags INDEXED BY flags_waiting_by_age
            WHERE case_id = ? AND waiting = 1 AND term = ? LIMIT 1""",
            *(case_id, term),
        )

    def _open(self, traits: _Traits, seen_at: float) -> int:
        case_id = self._database.value(
            """INSERT INTO cases (kind, author, is_wave, posts, flags, last_at, was_dealt)
            VALUES (?, ?, ?, 1, 1, ?, 0) RETURNING case_id""",
            *(traits.kind, traits.author, traits.words is not None, seen_at),
        )
        self._file_under([*traits.keys, *filter(None, [traits.author])], case_id)
        return int(case_id)

    def _file_under(self, keys: list[int], case_id: int) -> None:
        for key in keys:
            self._database.query("INSERT OR IGNORE INTO case_keys VALUES (?, ?)", key, case_id)


def _is_personal(flag: Flag) -> bool:
    """Two people at risk need two answers, however alike their words."""
    return flag.is_at_risk or (flag.area in RISK_AREAS and flag.intent in ("self", None))


def _kind(flag: Flag) -> int:
    """Posts are decided together only if they are of one kind. A wave may have terms of several areas."""
    return _hash("at_risk" if flag.is_at_risk else flag.type, _is_personal(flag), flag.intent, flag.language)


def _telling_pairs(flag: Flag, words: list[str]) -> list[int]:
    def hashed(pair: tuple[str, str]) -> int:
        return crc32(" ".join(pair).encode())

    before = words_of(flag.sentence[: flag.start - flag.sentence_start])[-2:]
    after = words_of(flag.sentence[flag.end - flag.sentence_start :])[:2]
    beside = map(hashed, pairwise([*before, flag.term, *after]))
    return [*beside, *sorted(map(hashed, pairs_of(words)))[:_LOWEST_PAIRS]]


def _hash(*parts: object) -> int:
    return int.from_bytes(key_of(*parts)[:8], signed=True)
