"""Whether a text nearly repeats another, so that no figure is measured on what a model was taught."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN_RANGE, HANDLE, LINK

# Two texts are near copies if this share of all their pairs of neighbouring words is common to both.
_NEAR = 0.5
_WORD = re.compile(f"[{HAN_RANGE}]|[^\\W{HAN_RANGE}]+")


def _pairs(text: str) -> frozenset[str]:
    """In Chinese, each character is a word."""
    words = _WORD.findall(legible(HANDLE.sub(" ", LINK.sub(" ", text))).lower()) or [text]
    return frozenset(map(" ".join, pairwise(["", *words, ""])))


class NearCopies:
    """`text in` it is true if the text nearly repeats one of those that it was given."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(set(map(_pairs, texts)))
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, pairs in enumerate(self._texts):
            for pair in pairs:
                self._holders[pair].append(index)

    def __contains__(self, text: str) -> bool:
        pairs = _pairs(text)
        holders = sorted((self._holders.get(pair, []) for pair in pairs), key=len)
        # A near copy must hold one of these, the rarest.
        likely = {index for each in holders[: int(len(pairs) * (1 - _NEAR)) + 1] for index in each}
        return any(_are_near(pairs, self._texts[index]) for index in likely)


def _are_near(one: frozenset[str], other: frozenset[str]) -> bool:
    if not _NEAR * len(one) <= len(other) <= len(one) / _NEAR:
        return False
    common = len(one & other)
    return common >= _NEAR * (len(one) + len(other) - common)
