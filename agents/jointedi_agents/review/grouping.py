"""Which case a flag belongs to: its post's, a wave's of near-identical posts, an author's run, or a new one."""

import re
from array import array
from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

from jointedi_core.feedback.database import Database, key_of
from jointedi_core.flag import Flag
from jointedi_core.intents import RISK_AREAS
from jointedi_core.limits import CASE_FLAGS, CASE_POSTS
from jointedi_core.text.patterns import HAN_RANGE, HANDLE, LINK

# A Chinese character, or a word with no digit in it. Numbers, links and handles are what spammers vary.
_WORD = re.compile(rf"[{HAN_RANGE}]|(?<![^\W_{HAN_RANGE}])[^\W\d_{HAN_RANGE}]++(?!\d)")
# The share of their pairs of neighbouring words that two posts of a wave have in common.
_ALIKE = 0.6
# Two such posts nearly always share one of their lowest few hashes.
_WAVE_KEYS = 3
_CASES_A_KEY = 4
_RUN_GAP_SECONDS = 3600


class _Traits(NamedTuple):
    # Posts are decided together only if they are of one area, intent, severity and language.
    kind: int
    author: int | None
    # Empty where the post may join no wave.
    sketch: frozenset[int]
    keys: list[int]
    is_at_risk: bool

    @classmethod
    def of(cls, flag: Flag) -> Self:
        kind = _kind(flag)
        author = _hash(kind, flag.author_id) if flag.author_id else None
        # Two people at risk need two answers, however alike their words.
        is_personal = flag.is_at_risk or (flag.area in RISK_AREAS and flag.intent in ("self", None))
        sketch = frozenset() if is_personal else _sketch(flag)
        keys = [_hash(kind, flag.term, pair) for pair in sorted(sketch)[:_WAVE_KEYS]]
        return cls(kind, author, sketch, keys + ([author] if author else []), flag.is_at_risk)

    def is_like(self, sketch: bytes | None) -> bool:
        other = set(array("H", sketch or b""))
        return bool(other) and len(self.sketch & other) >= _ALIKE * len(self.sketch | other)


class Grouping:
    """Call it within a transaction, and insert the flag in the same one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def case_for(self, flag: Flag, priority: float, seen_at: float) -> int:
        """A post goes where its most urgent flag belongs, so this may move the post's other flags.

        A person at risk joins no case that has been dealt, since it may be on a screen or have been skipped.
        """
        siblings = self._database.query(
            """SELECT case_id, kind, priority, at_risk, was_dealt
            FROM flags INDEXED BY flags_by_post JOIN cases USING (case_id)
            WHERE post_id = ? AND waiting ORDER BY at_risk DESC, priority DESC LIMIT 1""",
            flag.post_id,
        )
        for case_id, kind, highest, at_risk, was_dealt in siblings:
            belongs = priority <= highest or kind == _kind(flag)
            if (at_risk and belongs and not was_dealt) if flag.is_at_risk else (at_risk or belongs):
                self._database.query("UPDATE cases SET flags = flags + 1 WHERE case_id = ?", case_id)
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
        for key in traits.keys:
            for case_id, author, sketch, last_at in self._database.query(
                """SELECT case_id, author, sketch, last_at FROM cases
                WHERE case_id IN (SELECT case_id FROM case_keys WHERE key = ? ORDER BY case_id DESC LIMIT ?)
                AND posts < ? AND flags < ? AND NOT (? AND was_dealt)
                AND EXISTS (SELECT 1 FROM queue WHERE queue.case_id = cases.case_id)""",
                *(key, _CASES_A_KEY, CASE_POSTS, CASE_FLAGS, traits.is_at_risk),
            ):
                is_wave, is_theirs = traits.is_like(sketch), author is not None and author == traits.author
                if is_wave or (is_theirs and abs(seen_at - last_at) <= _RUN_GAP_SECONDS):
                    self._database.query(
                        """UPDATE cases SET author = ?, sketch = ?, posts = posts + 1, flags = flags + 1,
                        last_at = max(last_at, ?) WHERE case_id = ?""",
                        *(author if is_theirs else None, sketch if is_wave else None, seen_at, case_id),
                    )
                    return int(case_id)
        return None

    def _open(self, traits: _Traits, seen_at: float) -> int:
        sql = "INSERT INTO cases VALUES (NULL, ?, ?, ?, 1, 1, ?, 0) RETURNING case_id"
        sketch = array("H", traits.sketch).tobytes() or None
        case_id = self._database.value(sql, traits.kind, traits.author, sketch, seen_at)
        for key in traits.keys:
            self._database.query("INSERT INTO case_keys VALUES (?, ?)", key, case_id)
        return int(case_id)


def _kind(flag: Flag) -> int:
    return _hash("at_risk" if flag.is_at_risk else flag.type, flag.area, flag.intent, flag.severity, flag.language)


def _sketch(flag: Flag) -> frozenset[int]:
    """16 bits for each pair of neighbouring words, which is too few to read the words back from."""
    words = _WORD.findall(HANDLE.sub(" ", LINK.sub(" ", flag.sentence)).casefold())
    return frozenset(crc32(f"{one} {other}".encode()) & 0xFFFF for one, other in pairwise(["", *words, ""]))


def _hash(*parts: object) -> int:
    return int.from_bytes(key_of(*parts)[:8], signed=True)
