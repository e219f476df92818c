"""Where Chinese words begin and end, and how likely a run of them is."""

from functools import cache, lru_cache
from math import log
from typing import Any

# A word further off than this does not move a boundary.
_REACH = 8
_WORDS_COUNTED = 60_000_000
# Uses among the words that jieba counted. Below this lie names, jargon and slips.
_RARE_BELOW = 20


def words_over(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The spans of the dictionary words that overlap `text[start:end]`."""
    position = max(0, start - _REACH)
    spans = []
    for word in _cut(text[position : end + _REACH]):
        if position < end and position + len(word) > start:
            spans.append((position, position + len(word)))
        position += len(word)
    return spans


def is_common_word(word: str) -> bool:
    """Of a word that `words_over` found."""
    return len(word) > 1 and _uses(word) >= _RARE_BELOW


def surprise(text: str) -> float:
    """Minus the natural logarithm of the chance of its likeliest words: 14 for one word in a million."""
    return sum(log(_WORDS_COUNTED / _uses(word)) for word in _cut(text))


@lru_cache(maxsize=4096)
def cost_of_cutting(text: str, start: int, end: int) -> float:
    """How much more surprising `text` is with `text[start:end]` as one word than in its likeliest words."""
    # A term of the lexicon is in use, whatever jieba counted.
    term = log(_WORDS_COUNTED / max(_uses(text[start:end]), _RARE_BELOW))
    return surprise(text[:start]) + term + surprise(text[end:]) - surprise(text)


def _cut(text: str) -> list[str]:
    # Without guessing at unknown words, which would glue slang to its neighbours.
    words: list[str] = _jieba().cut(text, False)
    return words


@lru_cache(maxsize=20_000)
def _uses(word: str) -> int:
    return int(_jieba().suggest_freq(word))


@cache
def _jieba() -> Any:
    """Loading the dictionary takes half a second, which an English stream need not pay."""
    import rjieba

    return rjieba
