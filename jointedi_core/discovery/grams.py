"""Texts as arrays of hashed tokens. A token is a word, a Chinese character or an emoji, and a gram is a run of them."""

import hashlib
import re
import unicodedata
from array import array
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import ENTITY, HAN_RANGE, HANDLE, LINK

Hashes = NDArray[np.uint64]
Places = NDArray[np.int64]
# One more than any term has, so that a piece of a longer string can be told for one.
LONGEST_GRAM = 5
# Punctuation, and the end of a text. No gram crosses it.
BREAK = 0
JOINER = "\u200d"
_LETTER = rf"[^\W_{HAN_RANGE}]"
_EMOJI_PARTS = "\ufe0f\U0001f3fb-\U0001f3ff"
_TOKEN = re.compile(
    rf"{_LETTER}+(?:['’]{_LETTER}+)?|[\U0001f1e6-\U0001f1ff]{{2}}|\S[{_EMOJI_PARTS}]*(?:{JOINER}[^\w\s][{_EMOJI_PARTS}]*)*"
)
_LONGEST_WORD = 40
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def plain(typed: str) -> str:
    return " ".join(legible(typed).casefold().split())


class Tokens:
    def __init__(self, texts: Iterable[str]) -> None:
        hashes, firsts = array("Q"), array("q")
        for text in texts:
            firsts.append(len(hashes))
            hashes.extend(_hash_of(token[:_LONGEST_WORD]) for token in _TOKEN.findall(_prose(text)))
            hashes.append(BREAK)
        self.hashes: Hashes = np.frombuffer(hashes, np.uint64)
        # Where each text begins.
        self.firsts: Places = np.frombuffer(firsts, np.int64)

    def single(self) -> tuple[Places, Hashes]:
        """Where each gram of one token starts, and its hash."""
        starts = np.flatnonzero(self.hashes != BREAK)
        return starts, self.hashes[starts]

    def longer(self, starts: Places, grams: Hashes, size: int) -> tuple[Places, Hashes]:
        """Those grams of `size` tokens, each with its next token."""
        goes_on = self.hashes[starts + size] != BREAK
        starts, grams = starts[goes_on], grams[goes_on]
        grams ^= grams >> np.uint64(29)
        grams *= _MIXER
        grams += self.hashes[starts + size]
        return starts, grams

    def texts_at(self, places: Places) -> Places:
        return np.searchsorted(self.firsts, places, side="right") - 1


def span_of(text: str, first: int, size: int) -> tuple[int, int]:
    """Where `size` tokens from the `first` on start and end in the text, in code points."""
    tokens = list(_TOKEN.finditer(_prose(text)))
    return tokens[first].start(), tokens[first + size - 1].end()


def _prose(text: str) -> str:
    """Links and names become punctuation, and every offset stays."""
    for pattern in (LINK, HANDLE, ENTITY):
        if spans := [found.span() for found in pattern.finditer(text)]:
            characters = list(text)
            for start, end in spans:
                characters[start:end] = ".".ljust(end - start)
            text = "".join(characters)
    return text


@lru_cache(maxsize=100_000)
def _hash_of(token: str) -> int:
    is_emoji = unicodedata.category(token[0]) in ("So", "Cn")
    if not (token[0].isalnum() or is_emoji) or not (word := plain(token)):
        return BREAK
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest())
