"""Finding terms by their written forms, with Aho-Corasick."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product, repeat
from typing import Any

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

from jointedi_core.lexicon.by_pieces import PiecesIndex, can_move_spaces
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.inflections import GAP, inflections
from jointedi_core.lexicon.match import Hit, KeyedHit
from jointedi_core.text.english_words import is_word
from jointedi_core.text.folding import fold
from jointedi_core.text.patterns import HAN, HAN_RANGE
from jointedi_core.text.sheet import Sheet, Sighting, spaced

_ENGLISH_SIGN = re.compile("[A-Za-z0-9]")
_GAP_WORD = re.compile(r"[@#]?[a-z0-9']+|\d[\d,.]*%?")
# Folding has made the hyphens of a phone number into spaces.
_NUMBER_BEFORE = re.compile(r"(?:\d[.,:/ ]|[$€£¥])$")
_NUMBER_AFTER = re.compile(r"[.,:/ ]\d|%")
# After an apostrophe, only these leave the word before it whole: "weed's", but not "don't" or "za'atar".
_REST_OF_WORD = re.compile(r"'(?!(?:s|z|d|ed|ing?|ll|re|ve|m|em|n)(?![a-z]))[a-z]")
_CHANGE_OF_SCRIPT = re.compile(rf"(?<=[a-z0-9])(?=[{HAN_RANGE}])|(?<=[{HAN_RANGE}])(?=[a-z0-9])")
_MOST_SPACINGS = 16
_SHORTEST_PLURAL = 4
_LONGEST_GAP = 3
_LONGEST_HEAD = 4
_LOOK_BACK = 120


class SpellingIndex:
    """Finds every form of every entry in folded texts, overlaps included."""

    def __init__(self, entries: Sequence[Entry], tables: Mapping[str, Any]) -> None:
        """`tables` are `spelling_tables(entries)`."""
        self._entries = entries
        self._senses: dict[str, dict[str, list[int]]] = tables["senses"]
        self._usual: dict[str, str] = tables["usual"]
        self._english: list[str] = tables["english"]
        self._movable: list[str] = tables["movable"]
        self._others: list[str] = tables["others"]
        self.words = frozenset(tables["words"])
        self._other_search = AhoCorasick(self._others)

    @cached_property
    def _english_search(self) -> BytesAhoCorasick:
        # English forms carry the spaces round them, so that no time goes on hits inside words.
        return BytesAhoCorasick(list(map(spaced, self._english)))

    @cached_property
    def _by_pieces(self) -> PiecesIndex:
        return PiecesIndex(self._movable)

    def hits(self, sheet: Sheet) -> Iterator[KeyedHit]:
        for key, sightings in sheet.find(self._other_search).items():
            yield from zip(repeat(key), self._confirmed(sheet.texts[key], self._others, sightings))
        # The English automata are not built until a text needs them.
        if _ENGLISH_SIGN.search(sheet.joined):
            for key, sightings in sheet.find_words(self._english_search).items():
                yield from zip(repeat(key), self._confirmed(sheet.texts[key], self._english, sightings))
            yield from self._respaced(sheet)

    def chinese_hits(self, folded: str) -> list[Hit]:
        """With those of emoji, and of any other form that is not a run of English words."""
        sightings = self._other_search.find_matches_as_indexes(folded, overlapping=True)
        return list(self._confirmed(folded, self._others, sightings))

    def _respaced(self, sheet: Sheet) -> Iterator[KeyedHit]:
        for key, form, start, end, pieces in self._by_pieces.spans(sheet):
            folded, places = sheet.texts[key], self._senses[form][""]
            # "glorp in" is the term and the next word, not "glorpin".
            is_whole = any(self._senses.get(piece, {}).get("") == places for piece in pieces)
            if not is_whole and not _inside_word(folded, start, end) and not folded.startswith("'", end):
                yield key, Hit(start, end, self._entries_at(places), usually=form)

    def _confirmed(self, folded: str, forms: list[str], sightings: list[Sighting]) -> Iterator[Hit]:
        for index, start, end in sightings:
            form = forms[index]
            if folded[start:end] != form or _inside_word(folded, start, end):
                continue
            if usual := self._usual.get(form):
                yield Hit(start, end, self._entries_at(self._senses[usual][""]), usually=usual)
                continue
            heads = self._senses[form]
            if "" in heads:
                yield Hit(start, end, self._entries_at(heads[""]))
            if len(heads) > ("" in heads) and (found := _head_before(folded, start, heads)):
                head, gap_start = found
                yield Hit(gap_start - 1 - len(head), end, self._entries_at(heads[head]), gap=(gap_start, start))

    def _entries_at(self, places: list[int]) -> tuple[Entry, ...]:
        return tuple(map(self._entries.__getitem__, places))


def spelling_tables(entries: Sequence[Entry]) -> dict[str, Any]:
    """The slow part of making an index, in JSON's types. An entry is its place in `entries`."""
    # A phrase with a gap is looked up by what follows the gap, then by what precedes it.
    senses: dict[str, dict[str, list[int]]] = {}
    for place, entry in enumerate(entries):
        # Of two forms that fit a disguise equally, the first wins, and it must be the same one on every machine.
        for form in sorted(_forms(entry)):
            head, _, tail = form.rpartition(GAP)
            senses.setdefault(tail, {}).setdefault(head, []).append(place)
    whole = {form: [entries[place] for place in heads[""]] for form, heads in senses.items() if "" in heads}
    usual = {variant: form for form, own in whole.items() for variant in _variants(form, own) if variant not in senses}
    english = {form for form in (*senses, *usual) if form.isascii() and form[0].isalnum() and form[-1].isalnum()}
    return {
        "senses": senses,
        "usual": usual,
        "english": sorted(english),
        "others": sorted({*senses, *usual} - english),
        "movable": [
            form
            for form, own in whole.items()
            if own[0].language == "en" and can_move_spaces(form, is_polite=_is_polite(own))
        ],
        "words": list({word for tail, heads in senses.items() for part in (tail, *heads) for word in part.split()}),
    }


def _forms(entry: Entry) -> set[str]:
    written = {entry.term, *entry.forms}
    written |= {form.replace("-", "") for form in written}
    inflect = entry.inflect if entry.language == "en" else "no"
    return {inflected for form in written if (folded := fold(form)) for inflected in inflections(folded, inflect)}


def _is_polite(senses: Sequence[Entry]) -> bool:
    return all(entry.severity == "polite" for entry in senses)


def _variants(form: str, senses: Sequence[Entry]) -> list[str]:
    """A Chinese term with spaces round its Latin letters; an English one with a z for its plural s."""
    if senses[0].language == "zh":
        *parts, last = _CHANGE_OF_SCRIPT.split(form)
        spacings = product(*((part, f"{part} ") for part in parts), [last])
        return list(map("".join, islice(spacings, _MOST_SPACINGS)))
    is_plural = form.isalpha() and form.endswith("s") and len(form) >= _SHORTEST_PLURAL
    return [form[:-1] + "z"] if is_plural and not _is_polite(senses) and not is_word(form[:-1] + "z") else []


def _in_spaced_word(character: str) -> bool:
    return character.isalnum() and not HAN.match(character) and not "\u3040" <= character <= "\u30ff"


def _inside_word(text: str, start: int, end: int) -> bool:
    """The "ll" of "he'll" is no word, nor the 420 of "1,420"."""
    if _in_spaced_word(text[start]):
        before = text[max(0, start - 2) : start]
        if _in_spaced_word(before.removesuffix("'")[-1:]) or (text[start].isdigit() and _NUMBER_BEFORE.search(before)):
            return True
    return _in_spaced_word(text[end - 1]) and bool(
        _in_spaced_word(text[end : end + 1])
        or _REST_OF_WORD.match(text, end)
        or (text[end - 1].isdigit() and _NUMBER_AFTER.match(text, end))
    )


def _head_before(text: str, start: int, heads: Container[str]) -> tuple[str, int] | None:
    """The head of a phrase whose tail begins at `start`, and where its gap begins."""
    *words, last = text[max(0, start - _LOOK_BACK) : start].split(" ")
    if last:
        return None
    gap_start = start
    for _ in range(_LONGEST_GAP):
        if not words or not _GAP_WORD.fullmatch(words[-1]):
            return None
        gap_start -= len(words.pop()) + 1
        for size in range(min(_LONGEST_HEAD, len(words)), 0, -1):
            # Punctuation may cling to the first word: "(put".
            head = re.sub(r"^\S*[^a-z0-9'\s]|^\S*\n", "", " ".join(words[-size:]))
            if head and head in heads:
                return head, gap_start
    return None
