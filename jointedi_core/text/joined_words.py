"""Parting words that were typed as one: #WeedForSale, #weedforsale, weed4sale."""

import re
from functools import lru_cache
from itertools import accumulate
from string import digits

from ahocorasick_rs import AhoCorasick

from jointedi_core.text.english_words import split_words
from jointedi_core.text.patterns import Signalled
from jointedi_core.text.traced import Replacement

_JOINED = Signalled(
    "[#24][A-Za-z0-9]{2}", r"#(?P<tag>[A-Za-z0-9]{4,60})\b|\b(?P<first>[A-Za-z]{3,20})[24][A-Za-z]{2,20}\b", re.ASCII
)
_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z])|(?<=[0-9])(?=[a-z]{3})")


def partings(text: str, known: frozenset[str]) -> list[Replacement]:
    """Where a space is missing. A known word is never parted."""
    places: list[int] = []
    for joined in _JOINED.finditer(text):
        if tag := joined["tag"]:
            places += [joined.start("tag") + offset for offset in _borders(tag, known)]
        elif joined["first"].lower() in known and joined[0].lower() not in known:
            places += [joined.end("first"), joined.end("first") + 1]
    return [(place, place, " ") for place in places] if places else []


# The same few tags come again and again.
@lru_cache(maxsize=4096)
def _borders(tag: str, known: frozenset[str]) -> list[int]:
    if tag.lower() in known:
        return []
    if changes := [change.start() for change in _CHANGE.finditer(tag)]:
        return changes
    letters = tag.lower().rstrip(digits)
    # A term that only ends a tag is seldom meant: #shareacoke. Splitting is slow, so that is asked first too.
    if known.isdisjoint(accumulate(letters)) or not _long_words(known).find_matches_as_indexes(letters):
        return []
    words = split_words(letters)
    if not words or words[0] not in known:
        return []
    return [border for border in accumulate(map(len, words)) if border < len(tag)]


@lru_cache(maxsize=4)
def _long_words(known: frozenset[str]) -> AhoCorasick:
    return AhoCorasick([word for word in known if len(word) >= 4 and word.isascii()])
