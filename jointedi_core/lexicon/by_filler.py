"""Finding Chinese terms with something typed between their characters: 女1拳, 大🌿麻, 女[doge]拳."""

import re
from collections.abc import Iterator

from jointedi_core.lexicon.by_spelling import SpellingIndex
from jointedi_core.lexicon.match import Hit, KeyedHit
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.sheet import Sheet
from jointedi_core.text.traced import Traced

_PICTURE = "\u2190-\u2bff\U0001f000-\U0001faff"
_AFTER_HAN = f"(?<=[{HAN_RANGE}].)"
# A stop is filler only where another stands two characters away.
_IN_A_ROW_OF_STOPS = "(?<=[。、,])(?=.[。、,])|(?<=[。、,].[。、,])"
# It begins with a set of characters, which is searched for far sooner than a look behind.
_FILLER = re.compile(
    rf"[0-9a-z丨。、,{_PICTURE}\[._·*~/-](?:"
    rf"{_AFTER_HAN}(?:(?<=[0-9a-z丨])|{_IN_A_ROW_OF_STOPS}|(?<=[{_PICTURE}])[{_PICTURE}]?|(?<=\[)\w{{1,6}}\])"
    rf"|(?<=[a-z][._·*~/-]))(?=[{HAN_RANGE}])"
)
_ENDS_A_CLAUSE = re.compile("[。、,]")


def filled_hits(sheet: Sheet, index: SpellingIndex) -> Iterator[KeyedHit]:
    for key, folded in sheet.texts.items():
        text = _FILLER.sub("", folded)
        if text != folded and (hits := index.chinese_hits(text)):
            yield from ((key, hit) for hit in _across_filler(folded, hits))


def _across_filler(folded: str, hits: list[Hit]) -> Iterator[Hit]:
    """Of the hits in the text without its filler, those that had some inside them."""
    closed = Traced(folded).rewrite(_FILLER, lambda _: "")
    for hit in hits:
        start, end = closed.source_span(hit.start, hit.end)
        term, typed = closed.text[hit.start : hit.end], folded[start:end]
        entries = tuple(entry for entry in hit.entries if entry.language == "zh" and entry.severity != "polite")
        # One full stop between two characters is a full stop. One in each of several gaps is a disguise.
        stops = len(_ENDS_A_CLAUSE.findall(typed))
        if entries and typed != term and (not stops or stops == len(term) - 1 > 1):
            yield Hit(start, end, entries, heard=term)
