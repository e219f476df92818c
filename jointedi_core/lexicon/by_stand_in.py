"""Finding slurs of one Chinese character that were typed as another of the same sound and tone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.match import Hit, KeyedHit
from jointedi_core.text.folding import fold
from jointedi_core.text.patterns import HAN
from jointedi_core.text.segmenting import surprise, words_over
from jointedi_core.text.sheet import Sheet
from jointedi_core.text.sounds import EVERYDAY, exact_homophones, is_too_odd

# The surprise of a character that stands alone once in half a million words.
_RARE = 13


class StandInIndex:
    """A stand-in is a character that is seldom a word by itself, in a place where it has to be one."""

    def __init__(self, entries: Sequence[Entry], tables: Mapping[str, Any]) -> None:
        """`tables` are `stand_in_tables(entries)`."""
        self._entries = entries
        self._terms: dict[str, str] = tables["terms"]
        self._senses: dict[str, list[int]] = tables["senses"]
        # No folded text holds U+FFFF, which keeps the set from being empty.
        self._pattern = re.compile(f"[{''.join(self._terms)}\uffff]")

    def hits(self, sheet: Sheet) -> Iterator[KeyedHit]:
        stand_ins = sheet.by_text([(0, *found.span()) for found in self._pattern.finditer(sheet.joined)])
        for key, sightings in stand_ins.items():
            folded = sheet.texts[key]
            for _, start, end in sightings:
                if _stands_alone(folded, start):
                    term = self._terms[folded[start]]
                    yield key, Hit(start, end, tuple(map(self._entries.__getitem__, self._senses[term])), heard=term)


def stand_in_tables(entries: Sequence[Entry]) -> dict[str, Any]:
    """The slow part of making an index, in JSON's types. An entry is its place in `entries`."""
    senses: dict[str, list[int]] = {}
    for place, entry in enumerate(entries):
        # A rare character, such as 蝻, is itself the stand-in for an innocent one.
        if entry.is_slur and HAN.fullmatch(term := fold(entry.term)) and surprise(term) < _RARE:
            senses.setdefault(term, []).append(place)
    terms = {
        character: term
        for term in senses
        for character in exact_homophones(term)
        if character not in senses and is_too_odd(character)
    }
    return {"senses": senses, "terms": terms}


def _stands_alone(text: str, place: int) -> bool:
    """Beside another lone character it is more often half of a name, or of a word that the dictionary lacks."""
    words = words_over(text, max(0, place - 1), place + 2)
    lone = (text[start] for start, end in words if end - start == 1 and start != place)
    return (place, place + 1) in words and all(each in EVERYDAY or not each.isalnum() for each in lone)
