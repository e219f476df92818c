"""A use of a term, or a meaning, as the compact model's tokens:

<s> [heard typed-form </s>] before «term» after </s>
no-meaning «sentence» </s>
means «meaning» </s>
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from jointedi_core.categories import Language
from jointedi_core.scorer import Candidate

LONGEST_TERM = 16
LONGEST_MEANING = 32
LONGEST_SENTENCE = 48
_PICTURE = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_NOT_A_PICTURE_ALONE = re.compile("[\ufe0f\u200d\U0001f3fb-\U0001f3ff]")


def tokenizer_path(folder: Path, language: Language) -> Path:
    return folder / f"tokenizer-{language}.json"


def weights_path(folder: Path, language: Language, member: int = 0) -> Path:
    return folder / f"model-{language}{f'-{member}' if member else ''}.onnx"


class Reserved(IntEnum):
    """The first token ids. No text is ever tokenised to a marker."""

    START = 0
    PAD = 1
    END = 2
    UNKNOWN = 3
    MEANS = 4
    NO_MEANING = 5
    OPEN = 6
    CLOSE = 7
    HEARD = 8


_OPEN, _CLOSE, _END = int(Reserved.OPEN), int(Reserved.CLOSE), int(Reserved.END)


class Encoded(NamedTuple):
    """One row of a network's input. The three numbers are places in `ids`."""

    ids: list[int]
    window_start: int
    # With its two markers.
    term_start: int
    term_end: int

    @classmethod
    def of(cls, opening: Sequence[int], before: Sequence[int], term: Sequence[int], after: Sequence[int]) -> Self:
        ids = [*map(int, opening), *before, _OPEN, *term, _CLOSE, *after, _END]
        term_start = len(opening) + len(before)
        return cls(ids, len(opening), term_start, term_start + len(term) + 2)


def pooling_of(rows: Sequence[Encoded]) -> NDArray[np.float32]:
    """For each token of each row in turn, the weights that average the term's states and the window's."""
    weights: list[float] = []
    runs: list[int] = []
    for ids, window_start, term_start, term_end in rows:
        in_term, in_window = 1 / (term_end - term_start), 1 / (len(ids) - window_start)
        weights += 0, 0, 0, in_window, in_term, in_window, 0, in_window
        runs += window_start, term_start - window_start, term_end - term_start, len(ids) - term_end
    return np.array(weights, np.float32).reshape(-1, 2).repeat(runs, axis=0)


def longest_row(window: int) -> int:
    """A window on each side and the term as typed and as restored, or a sentence; and six markers."""
    return max(2 * (window + LONGEST_TERM), LONGEST_SENTENCE) + 6


def spelt_out(text: str) -> str:
    """Emoji as their names, which an encoder knows far better."""
    if text.isascii():
        return text
    return _PICTURE.sub(
        lambda found: f" :{unicodedata.name(found[0], '').lower()} ", _NOT_A_PICTURE_ALONE.sub("", text)
    )


class TokenEncoder:
    """Candidates and meanings to rows, with at most `window` tokens on each side of the term."""

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        self.tokenizer = tokenizer
        self._window = window
        self._space = tokenizer.token_to_id("▁")

    @classmethod
    def load(cls, path: Path, window: int) -> Self:
        return cls(Tokenizer.from_file(str(path)), window)

    def use(self, candidate: Candidate) -> Encoded:
        """Without the meanings, so that one pass answers for all of them."""
        return self._use(candidate, *map(self.ids, _texts_of(candidate)))

    def uses(self, candidates: Sequence[Candidate]) -> list[Encoded]:
        """As `use` for each, but other threads can run meanwhile."""
        texts = list(map(_texts_of, candidates))
        distinct = list(set(chain.from_iterable(texts)))
        ids = (self._without_spaces(encoding.ids) for encoding in self.tokenizer.encode_batch_fast(distinct))
        ids_of = dict(zip(distinct, ids, strict=True)).__getitem__
        return [self._use(each, *map(ids_of, own)) for each, own in zip(candidates, texts, strict=True)]

    def _use(
        self, candidate: Candidate, typed_as: list[int], before: list[int], term: list[int], after: list[int]
    ) -> Encoded:
        if candidate.asks_risk:
            return Encoded.of([Reserved.NO_MEANING], [], term[:LONGEST_SENTENCE], [])
        heard = [Reserved.HEARD, *typed_as[:LONGEST_TERM], Reserved.END] if typed_as else []
        return self.marked([Reserved.START, *heard], before, term, after)

    def meaning(self, meaning: str) -> Encoded:
        return Encoded.of([Reserved.MEANS], [], self.ids(spelt_out(meaning))[:LONGEST_MEANING], [])

    def marked(self, opening: Sequence[int], before: list[int], term: list[int], after: list[int]) -> Encoded:
        return Encoded.of(opening, before[-self._window :], term[:LONGEST_TERM], after[: self._window])

    def ids(self, text: str) -> list[int]:
        return self._without_spaces(self.tokenizer.encode(text).ids)

    def _without_spaces(self, ids: list[int]) -> list[int]:
        # A bare word-start piece says nothing, and Chinese would get one before every part.
        return [token for token in ids if token != self._space] if self._space in ids else ids


def _texts_of(candidate: Candidate) -> list[str]:
    return list(map(spelt_out, (candidate.typed_as, candidate.before, candidate.term, candidate.after)))
