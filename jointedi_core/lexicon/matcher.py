"""Which spans of a text the model is asked about."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from jointedi_core.context import context_bounds, language_round
from jointedi_core.lexicon.by_filler import filled_hits
from jointedi_core.lexicon.by_sound import SoundIndex, sound_tables
from jointedi_core.lexicon.by_spelling import SpellingIndex, spelling_tables
from jointedi_core.lexicon.by_stand_in import StandInIndex, stand_in_tables
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.match import Hit, Match
from jointedi_core.limits import HITS_PER_TEXT
from jointedi_core.prepared import prepared
from jointedi_core.spreading import spread
from jointedi_core.text.english_words import is_word
from jointedi_core.text.folding import Folded, Folding, fold
from jointedi_core.text.languages import other_language
from jointedi_core.text.patterns import HAN, HANDLE, LINK, SHORTCODE
from jointedi_core.text.segmenting import cost_of_cutting, words_over
from jointedi_core.text.sheet import Sheet
from jointedi_core.text.tables import WORTH_AN_ARRAY

_SAME_CONTEXT = 16
_SAME_WORD_ENDINGS = ("", "们", "儿")
# A term may cut across jieba's words if that reading is at least a twentieth as likely: ln 20.
_AS_GOOD = 3
# Any character but Latin letters, with or without accents, and their full-width forms, which Japanese uses.
_FANCY = re.compile(r"[^\0-\u017f\uff01-\uff5e]")


class Examined(NamedTuple):
    matches: Sequence[Match] = ()
    # The text held so many possible terms that only a part was looked at.
    cut_short: bool = False


class Matcher:
    """Finds a lexicon's terms by spelling, sound and through filler. Threads may share one."""

    def __init__(self, entries: Sequence[Entry], version: str = "") -> None:
        """With the entries' `version`, its tables are kept for the next start."""
        self._entries = entries
        self._version = version
        self._by_spelling = SpellingIndex(entries, self._tables(spelling_tables))
        self._allowed = cache(lambda phrases: list(map(fold, phrases)))

    @cached_property
    def _by_sound(self) -> SoundIndex:
        return SoundIndex(self._entries, self._tables(sound_tables))

    @cached_property
    def _by_stand_in(self) -> StandInIndex:
        return StandInIndex(self._entries, self._tables(stand_in_tables))

    def _tables(self, work_out: Callable[[Sequence[Entry]], dict[str, Any]]) -> dict[str, Any]:
        if not self._version:
            return work_out(self._entries)
        return prepared(f"{work_out.__name__}-{self._version}", partial(work_out, self._entries))

    def warm_up(self) -> None:
        """Loads the dictionaries and libraries that would otherwise hold up the first post that needs them."""
        self.examine("你好 ni hao 🌿 #goodmorning".ljust(WORTH_AN_ARRAY, "。"))
        words_over("你好", 0, 1)
        is_word("hello")

    def find(self, text: str) -> list[Match]:
        """In order of position. Of two that overlap, the longer wins."""
        return [match for match in self.examine(text).matches if not match.set_aside]

    def examine(self, text: str, tags: Sequence[str] = ()) -> Examined:
        """As `find`, and also the matches that were set aside. `tags` are the languages that the post claims."""
        return self.examine_all(self.fold([text]), lambda _: tags).get(0) or Examined()

    def fold(self, texts: Sequence[str]) -> Folding:
        """With disguised words of the lexicon restored."""
        return Folding(texts, self._by_spelling.words)

    def examine_all(self, folding: Folding, tags_of: Callable[[int], Sequence[str]]) -> dict[int, Examined]:
        """`examine`, by the key of each text that has a hit."""
        found = self._by_spelling.hits(folding.sheet)
        chinese = {key: text for key, text in folding.sheet.texts.items() if not text.isascii() and HAN.search(text)}
        if chinese:
            sheet = Sheet(chinese)
            guesses = self._by_sound.hits(sheet), self._by_stand_in.hits(sheet), filled_hits(sheet, self._by_spelling)
            found = chain(found, *guesses)
        hits = defaultdict(list)
        for key, hit in found:
            hits[key].append(hit)
        return {key: self._settled(folding[key], own, tags_of(key), key in chinese) for key, own in hits.items()}

    def _settled(self, folded: Folded, hits: list[Hit], tags: Sequence[str], has_chinese: bool) -> Examined:
        """Makes a match of each hit, and says why it is set aside if it is."""
        text = folded.typed
        if cut_short := len(hits) > HITS_PER_TEXT:
            hits = spread(
                hits,
                HITS_PER_TEXT,
                lambda hit: hit.entries[0].term,
                lambda hit: same_context(folded.text, hit.start, hit.end),
            )

        not_prose = _not_prose(text)
        taken = bytearray(len(folded.text))
        matches: list[Match] = []
        if len(hits) > 1:
            hits.sort(key=lambda hit: _precedence(hit, folded.text))
        for hit in hits:
            if not (entries := _in_its_language(hit, folded.text, has_chinese)):
                continue
            start, end = folded.typed_span(hit.start, hit.end)
            typed, spelt = text[start:end], folded.text[hit.start : hit.end]
            claims = [(hit.start, hit.gap[0]), (hit.gap[1], hit.end)] if hit.gap else [(hit.start, hit.end)]
            left, right = folded.clause_round(hit.start, hit.end)
            clause = _Clause(folded.text[left:right], hit.start - left, hit.end - left)
            senses = [entry for entry in entries if not (entry.allow and clause.is_within(self._allowed(entry.allow)))]
            reason = other = ""
            if matches and any(1 in taken[left:right] for left, right in claims):
                reason = "overlaps a longer term"
            elif not_prose[start] or not_prose[end - 1]:
                reason = "inside a link, a handle or an emoji's name"
            elif not senses:
                reason = "inside an allowed phrase"
            elif has_chinese and clause.cuts_word(is_spelt=not hit.heard):
                reason = "part of another word"
            else:
                if not _is_ornamental(typed, spelt) and (other := other_language(text, start, end, tags)):
                    reason = f"in another language ({other})"
                for left, right in claims:
                    taken[left:right] = b"\1" * (right - left)
            restored = hit.heard or hit.usually or _restored(typed, spelt)
            matches.append(Match(start, end, tuple(senses or entries), restored, bool(hit.heard), reason, other))
        if len(matches) > 1:
            matches = _without_measures(sorted(matches, key=lambda match: (match.start, match.end)), text)
        return Examined(matches, cut_short)


def same_context(text: str, start: int, end: int) -> str:
    """Two uses of a term are as one where this is the same."""
    return text[max(0, start - _SAME_CONTEXT) : end + _SAME_CONTEXT]


class _Clause(NamedTuple):
    """A hit, with the folded text round it."""

    text: str
    start: int
    end: int

    def is_within(self, phrases: Sequence[str]) -> bool:
        text, start, end = self
        present = filter(text.__contains__, phrases)
        return any(text.find(phrase, max(0, end - len(phrase)), start + len(phrase)) >= 0 for phrase in present)

    def cuts_word(self, *, is_spelt: bool) -> bool:
        if not HAN.search(*self):
            return False
        words = words_over(*self)
        left, right = words[0][0], words[-1][1]
        if left == self.start and self.text[self.end : right] in _SAME_WORD_ENDINGS:
            return False
        # Only a term of several characters that is spelt out may overrule the dictionary.
        if not is_spelt or self.end - self.start == 1:
            return True
        return cost_of_cutting(self.text[left:right], self.start - left, self.end - left) > _AS_GOOD


def _in_its_language(hit: Hit, text: str, has_chinese: bool) -> Sequence[Entry]:
    """Chinese slang such as "hr" is an everyday word in English, and an English code's emoji decorates Chinese."""
    if not has_chinese:
        language = "en"
    elif _is_picture(hit, text):
        language = language_round("", text[slice(*context_bounds(text, hit.start, hit.end))])
    else:
        return hit.entries
    return [entry for entry in hit.entries if entry.language == language]


def _is_picture(hit: Hit, text: str) -> bool:
    return not any(map(str.isalnum, text[hit.start : hit.end]))


def _without_measures(matches: list[Match], text: str) -> list[Match]:
    """In "a zip of loud" or "tabs of acid", the first term only measures the second. One flag says it all."""
    drugs = {m.start for m in matches if not m.set_aside and any(e.category == "substances" for e in m.entries)}
    return [
        match._replace(set_aside="it measures the term after it")
        if match.start in drugs
        and not match.set_aside
        and text.startswith(" of ", match.end)
        and match.end + 4 in drugs
        else match
        for match in matches
    ]


def _precedence(hit: Hit, text: str) -> tuple[bool, int, int, str]:
    """What is spelt out goes before what is guessed from a sound or an emoji; then the longer."""
    guessed = bool(hit.heard) or _is_picture(hit, text)
    gap = hit.gap[1] - hit.gap[0] if hit.gap else 0
    return guessed, hit.start - hit.end + gap, hit.start, hit.heard


def _is_ornamental(typed: str, folded: str) -> bool:
    """An English word in fancy letters. The words round it are in the same, and only look like another language."""
    return folded.isascii() and not typed.isascii() and len(_FANCY.findall(typed)) > 1


def _not_prose(text: str) -> bytearray:
    marks = bytearray(len(text))
    for pattern in (LINK, HANDLE, SHORTCODE):
        for found in pattern.finditer(text):
            marks[found.start() : found.end()] = b"\1" * len(found[0])
    return marks


def _restored(typed: str, folded: str) -> str:
    """Nothing where only case and spacing differ: "Coke" and "coke" tell the model different things."""
    return "" if typed.lower().replace("-", " ").split() == folded.split() else folded
