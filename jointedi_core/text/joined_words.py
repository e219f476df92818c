"""Parting words that were typed as one: #WeedForSale, #weedforsale, weed4sale."""

import re
from functools import lru_cache
from itertools import accumulate
from string import digits

from ahocorasick_rs import AhoCorasick

from jointedi_core.text.english_words import split_words
from jointedi_core.text.traced import Replacement

# A hashtag; or the 2 or 4 inside a word, with the rest of that word.
_JOINT = re.compile(r"[#24](?:(?<=#)(?P<tag>[A-Za-z0-9]{4,60})|(?<=[A-Za-z][24])[A-Za-z]{2,20})\b", re.ASCII)
_LONGEST_FIRST = 20
_FIRST = re.compile(r"\b[A-Za-z]{3,}$", re.ASCII)
_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z])|(?<=[0-9])(?=[a-z]{3})")


def partings(text: str, known: frozenset[str]) -> list[Replacement]:
    """Where a space is missing. A known word is never parted."""
    if not _JOINT.search(text):
        return []
    places: list[int] = []
    for joint in _JOINT.finditer(text):
        start = joint.start()
        if tag := joint["tag"]:
            places += [start + 1 + offset for offset in _borders(tag, known)]
        elif first := _FIRST.search(text, max(0, start - _LONGEST_FIRST), start):
            word = first[0].lower()
            if word in known and word + joint[0].lower() not in known:
                places += [start, start + 1]
    return [(place, place, " ") for place in places]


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
