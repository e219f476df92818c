"""Many texts laid end to end, so that one call of an automaton searches them all."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

# Folding removes it, so no folded text or term holds one.
SEPARATOR = "\0"
# For bytes.translate: all but letters and digits become spaces.
WORDS_ONLY = bytes(code if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256))
# The number of a pattern, and where it starts and ends.
Sighting = tuple[int, int, int]


def spaced(text: str) -> bytes:
    """Its English words, at one byte a code point, with a space at each end."""
    return f" {text} ".encode("ascii", "replace").translate(WORDS_ONLY)


class Sheet:
    """Each text has a key, and what is found in one does not depend on the others."""

    __slots__ = ("_keys", "_starts", "joined", "texts")

    def __init__(self, texts: Mapping[int, str]) -> None:
        self.texts = texts
        self.joined = SEPARATOR.join(texts.values())
        self._keys: list[int] = []
        self._starts: list[int] = []

    def find(self, search: AhoCorasick, first_number: int = 0) -> dict[int, list[Sighting]]:
        """Overlaps included. The patterns are numbered from `first_number`."""
        return self.by_text(search.find_matches_as_indexes(self.joined, overlapping=True), first_number)

    def find_words(self, search: BytesAhoCorasick) -> dict[int, list[Sighting]]:
        """As `find`, for patterns that are `spaced`. The spans leave out the spaces at their ends."""
        return self.by_text(search.find_matches_as_indexes(spaced(self.joined), overlapping=True), padding=2)

    def by_text(
        self, sightings: Iterable[Sighting], first_number: int = 0, padding: int = 0
    ) -> dict[int, list[Sighting]]:
        """From spans of `joined` to spans of each text. One that reaches into the next text is dropped."""
        by_text: dict[int, list[Sighting]] = {}
        left = right = 0
        for pattern, start, end in sightings:
            if not left <= start < right:
                key, left, right = self._text_at(start)
                own = by_text.setdefault(key, [])
            if end - padding < right:
                own.append((first_number + pattern, start - left, end - padding - left))
        return by_text

    def _text_at(self, position: int) -> tuple[int, int, int]:
        """Its key, its start, and the start of the next."""
        if len(self.texts) == 1:
            return next(iter(self.texts)), 0, len(self.joined) + 1
        if not self._keys:
            self._keys = list(self.texts)
            self._starts = [0, *accumulate([len(text) + 1 for text in self.texts.values()])]
        index = bisect_right(self._starts, position) - 1
        return self._keys[index], self._starts[index], self._starts[index + 1]
