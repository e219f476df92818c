"""One language's posts as an array of words, and the words and compounds that could be terms."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import rjieba
from numpy.typing import NDArray

from jointedi_core.categories import Language
from jointedi_core.text.patterns import HAN_RANGE

Positions = NDArray[np.int64]
BETWEEN_POSTS = 0
_FEWEST_USES = 5
_LONGEST_COMPOUND = 4
# A compound is at least this many times as common as its parts would be side by side by chance.
_COHESION = 5
# A string that nearly always has the same neighbour is a piece of something longer.
_MOST_WITH_ONE_NEIGHBOUR = 0.7
_ENGLISH_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|\S")
_COULD_BE_TERM = {"en": re.compile("[a-z]{3,}"), "zh": re.compile(f"[{HAN_RANGE}]{{2,{_LONGEST_COMPOUND}}}")}


@dataclass(frozen=True)
class Uses:
    """Spans of the word array, end exclusive."""

    starts: Positions
    ends: Positions


class Words:
    def __init__(self, texts: Sequence[str], language: Language) -> None:
        self.texts = texts
        self.language = language
        numbers = {"": BETWEEN_POSTS}
        ids, offsets, posts = array("q", [BETWEEN_POSTS]), array("q", [0]), array("q", [0])
        for post, text in enumerate(texts):
            for offset, word in (*_split(text, language), (len(text), "")):
                ids.append(numbers.setdefault(word, len(numbers)))
                offsets.append(offset)
                posts.append(post)
        self.vocabulary = list(numbers)
        self.ids, self.offsets, self.posts = map(np.asarray, (ids, offsets, posts))
        self.counts = np.bincount(self.ids)

    def position_of(self, post: int, offset: int) -> int:
        """Of the word that holds the character at `offset`."""
        first, last = np.searchsorted(self.posts, [post, post + 1])
        return int(first + np.searchsorted(self.offsets[first:last], offset, side="right") - 1)

    def possible_terms(self) -> dict[str, Uses]:
        found = {}
        # Slang is not in the dictionary, so segmenting Chinese breaks it up.
        for size in (1, 2, 3) if self.language == "zh" else (1,):
            for parts, starts in self._repeated(size):
                term = "".join(self.vocabulary[part] for part in parts)
                uses = Uses(starts, starts + size)
                if _COULD_BE_TERM[self.language].fullmatch(term) and (size == 1 or self._is_compound(parts, uses)):
                    found[term] = uses
        return found

    def _repeated(self, size: int) -> Iterator[tuple[Positions, Positions]]:
        runs = np.lib.stride_tricks.sliding_window_view(self.ids, size)
        starts = np.flatnonzero((runs != BETWEEN_POSTS).all(axis=1))
        starts = starts[np.lexsort(runs[starts].T)]
        edges = np.flatnonzero(np.r_[True, (np.diff(runs[starts], axis=0) != 0).any(axis=1), True])
        for group in np.flatnonzero(np.diff(edges) >= _FEWEST_USES):
            yield runs[starts[edges[group]]], starts[edges[group] : edges[group + 1]]

    def _is_compound(self, parts: Positions, uses: Uses) -> bool:
        expected = np.prod(self.counts[parts] / len(self.ids)) * len(self.ids)
        if len(uses.starts) < expected * _COHESION ** (len(parts) - 1):
            return False
        for neighbours in (self.ids[uses.starts - 1], self.ids[uses.ends]):
            ((word, count),) = Counter(neighbours.tolist()).most_common(1)
            if self.vocabulary[word].isalpha() and count > _MOST_WITH_ONE_NEIGHBOUR * len(neighbours):
                return False
        return True


def _split(text: str, language: Language) -> Iterator[tuple[int, str]]:
    if language == "en":
        # Only ASCII, whose lower case is as long as it is.
        lowered = text.encode().lower().decode()
        yield from ((token.start(), token[0]) for token in _ENGLISH_TOKEN.finditer(lowered))
        return
    offset = 0
    for word in rjieba.cut(text, False):
        yield offset, word
        offset += len(word)
