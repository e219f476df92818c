"""Finding Chinese terms typed as homophones, pinyin or emoji."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ahocorasick_rs import AhoCorasick

from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.match import Hit, KeyedHit
from jointedi_core.text.folding import fold
from jointedi_core.text.patterns import HAN, HAN_RANGE
from jointedi_core.text.segmenting import is_common_word, words_over
from jointedi_core.text.sheet import Sheet, Sighting
from jointedi_core.text.sounds import (
    EVERYDAY,
    IN_NAMES_OF_GROUPS,
    Sound,
    is_common_sound,
    is_too_odd,
    sounds_of,
    sounds_of_term,
)
from jointedi_core.text.tables import OneToOneTable

# The terms that are sought by sound. One syllable, even with a particle or a pronoun, sounds like too much else.
_DISTINCTIVE = re.compile(f"(?!.[的了们我你]$|[的有].$)[{HAN_RANGE}]{{2,}}")
# Pinyin may be set off by spaces.
_UNIT = re.compile(r" ?([a-z]+) ?|(.)", re.DOTALL)
# A run of Latin letters, or a character that may be an emoji.
_NOT_HAN_UNIT = re.compile(rf"[^\0-`{{-\x7f。、“”…{HAN_RANGE}](?:(?<=[a-z])[a-z]*)?")
_NOT_HAN = re.compile(f"[^{HAN_RANGE}]")
# The same few thousand everyday words sound like a term again and again.
_WORDS_REMEMBERED, _STRETCHES_REMEMBERED, _LONGEST_REMEMBERED = 30_000, 4_000, 8
# Letters from here on take two bytes in UTF-8, which is what the automaton reads.
_FIRST_LETTER = 0x100
# Whether a span of a text, by the words round it, is a disguise of a term.
_Test = Callable[[str, int, int, str], bool]


@dataclass(slots=True)
class _Node:
    next: dict[str, "_Node"] = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)


class SoundIndex:
    """A trie of syllables. No polite term is in it, since no one disguises those."""

    def __init__(self, entries: Sequence[Entry], tables: Mapping[str, Any]) -> None:
        """`tables` are `sound_tables(entries)`."""
        self._entries = entries
        self._senses: dict[str, list[int]] = tables["senses"]
        self._slurs = frozenset(tables["slurs"])
        self._root = _Node()
        self._reach = max(map(len, self._senses), default=0)
        letters: defaultdict[str, str] = defaultdict(lambda: chr(_FIRST_LETTER + len(letters)))
        # Where each sound of a term ends, by its letters.
        self._nodes: dict[str, _Node] = {}
        for term, sounds in tables["sounds"].items():
            for sound in sounds:
                node = self._root
                for syllable in sound:
                    node = node.next.get(syllable) or node.next.setdefault(syllable, _Node())
                node.terms.append(term)
                self._nodes["".join(map(letters.__getitem__, sound))] = node
        # With a letter for each syllable, Aho-Corasick finds the few places where the trie need be walked.
        self._as_letters = OneToOneTable(lambda han: letters.get(sounds_of(han)[0][0], " ") if HAN.match(han) else " ")
        self._search = AhoCorasick(list(self._nodes))
        self._remembered_walk = lru_cache(_STRETCHES_REMEMBERED)(self._walk)
        self._remembered_is_suspect = lru_cache(_WORDS_REMEMBERED)(self._is_suspect)

    def hits(self, sheet: Sheet) -> Iterator[KeyedHit]:
        for key, stretches in sheet.by_text(_merged(self._stretches(sheet.joined))).items():
            folded = sheet.texts[key]
            for _, left, right in stretches:
                walk = self._remembered_walk if right - left <= _LONGEST_REMEMBERED else self._walk
                for start, end, term, is_disguise in walk(folded[left:right]):
                    if is_disguise(folded, left + start, left + end, term):
                        entries = tuple(map(self._entries.__getitem__, self._senses[term]))
                        yield key, Hit(left + start, left + end, entries, heard=term)

    def _stretches(self, folded: str) -> list[tuple[int, int]]:
        """Characters that could be a disguise of a term, and those on each side of any pinyin or emoji."""
        heard = self._search.find_matches_as_indexes(self._as_letters.translate(folded), overlapping=True)
        stretches = [(start, end) for _, start, end in heard if self._remembered_is_suspect(folded[start:end])]
        for unit in _NOT_HAN_UNIT.finditer(folded):
            if sounds_of(unit[0]):
                start, end = unit.span()
                if unit[0].isascii():
                    start, end = start - folded.endswith(" ", 0, start), end + folded.startswith(" ", end)
                before, after = folded[max(0, start - self._reach) : start], folded[end : end + self._reach]
                stretches.append((start - _leading_han(before[::-1]), end + _leading_han(after)))
        return stretches

    def _is_suspect(self, characters: str) -> bool:
        """Whether characters that sound like a term could be a disguise of it."""
        return bool(self._suspicion(characters, self._nodes[self._as_letters.translate(characters)]))

    def _walk(self, stretch: str) -> list[tuple[int, int, str, _Test]]:
        """The spans that could be a disguise of a term, each with the test that the words round it must pass."""
        heard: list[tuple[int, int, str, _Test]] = []
        # Each is a term partly heard: where it began, and the node that it has reached.
        under_way: list[tuple[int, _Node]] = []
        for unit in _UNIT.finditer(stretch):
            start, end = unit.span(unit.lastindex or 0)
            under_way.append((start, self._root))
            under_way = [
                (began, reached)
                for sound in sounds_of(stretch[start:end])
                for began, node in under_way
                if (reached := _follow(node, sound))
            ]
            for began, node in under_way:
                if node.terms and (suspicion := self._suspicion(stretch[began:end], node)):
                    heard.append((began, end, *suspicion))
        return heard

    def _suspicion(self, typed: str, node: _Node) -> tuple[str, _Test] | None:
        """`typed` sounds like the node's terms. The one that it could be a disguise of, with the test to pass."""
        if typed in node.terms:
            return None
        if _could_be_disguise(typed, term := _nearest(typed, node.terms)):
            return term, _is_disguise
        if slurs := self._slurs.intersection(node.terms):
            slur = _nearest(typed, sorted(slurs))
            if IN_NAMES_OF_GROUPS.isdisjoint(set(typed).difference(slur)) and _is_nonsense(typed):
                return slur, _stands_apart
        return None


def sound_tables(entries: Sequence[Entry]) -> dict[str, Any]:
    """The slow part of making an index, in JSON's types. An entry is its place in `entries`."""
    senses: dict[str, list[int]] = {}
    for place, entry in enumerate(entries):
        if entry.language == "zh" and entry.severity != "polite":
            for form in filter(_DISTINCTIVE.fullmatch, {fold(form) for form in (entry.term, *entry.forms)}):
                # Outside hate, a short variant is a disguise already, and what sounds like it is chance.
                if len(form) > 2 or form == fold(entry.term) or entry.is_slur:
                    senses.setdefault(form, []).append(place)
    return {
        "senses": senses,
        "sounds": {term: list(sounds_of_term(term)) for term in sorted(senses)},
        # Slurs are disguised far more often than other terms, so less is asked of what sounds like one.
        "slurs": [
            form
            for form, places in senses.items()
            if any(entries[at].is_slur and (len(form) > 2 or form == fold(entries[at].term)) for at in places)
        ],
    }


def _merged(spans: Iterable[tuple[int, int]]) -> list[Sighting]:
    merged: list[Sighting] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][2]:
            merged[-1] = 0, merged[-1][1], max(merged[-1][2], end)
        else:
            merged.append((0, start, end))
    return merged


def _leading_han(text: str) -> int:
    return found.start() if (found := _NOT_HAN.search(text)) else len(text)


def _follow(node: _Node, sound: Sound) -> _Node | None:
    for syllable in sound:
        if syllable not in node.next:
            return None
        node = node.next[syllable]
    return node


def _nearest(typed: str, terms: Sequence[str]) -> str:
    return terms[0] if len(terms) == 1 else max(terms, key=lambda term: sum(map(typed.__contains__, term)))


def _is_nonsense(typed: str) -> bool:
    """Several words that are unlikely together. A doubled character is a pet name, or a verb."""
    is_han = len(HAN.findall(typed)) == len(typed)
    return is_han and len(set(typed)) > 1 and len(words_over(typed, 0, len(typed))) > 1 and is_too_odd(typed)


def _stands_apart(text: str, start: int, end: int, _term: str) -> bool:
    words = words_over(text, start, end)
    return (words[0][0], words[-1][1]) == (start, end)


def _could_be_disguise(typed: str, term: str) -> bool:
    """Most runs that sound like a term are chance."""
    characters = HAN.findall(typed)
    stand_ins = set(characters).difference(term)
    is_all_stand_ins = len(characters) == len(typed) and stand_ins == set(characters)
    if not stand_ins.isdisjoint(EVERYDAY) or (is_all_stand_ins and is_common_sound(typed)):
        return False
    if len(characters) < len(typed):
        return True
    if len(typed) > 2 and not is_all_stand_ins:
        return is_too_odd(typed)
    # A real word that sounds like a term, as 女权 does 女拳, is that word.
    return is_gibberish(typed, 0, len(typed)) if is_all_stand_ins else len(words_over(typed, 0, len(typed))) > 1


def _is_disguise(text: str, start: int, end: int, term: str) -> bool:
    """By the words round it."""
    typed = text[start:end]
    characters = HAN.findall(typed)
    if not characters:
        # Emoji that end a clause, or repeat, are decoration; and a lone one is the thing itself.
        in_clause = len(set(typed)) > 1 and HAN.match(text, end)
        return bool(typed.isascii() or in_clause)
    return len(characters) < len(typed) or not set(characters).isdisjoint(term) or is_gibberish(text, start, end)


def is_gibberish(text: str, start: int, end: int) -> bool:
    """Characters that make no common word, and are no part of a word beside them."""
    typed = text[start:end]
    # A doubled character is a pet name, or a verb.
    if len(set(typed)) == 1 or not EVERYDAY.isdisjoint(typed):
        return False
    words = words_over(text, start, end)
    apart = (words[0][0], words[-1][1]) == (start, end)
    return apart and not any(is_common_word(text[left:right]) for left, right in words)
