"""A candidate as the compact model's tokens:

<s> standard meaning [heard typed-form] </s> before «term» after </s>
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from jointedi_core.scorer import Candidate

TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.onnx"
_LONGEST_TERM = 16
_LONGEST_MEANING = 32


class Reserved(IntEnum):
    """The first token ids. No text is ever tokenised to one of them."""

    START = 0
    PAD = 1
    END = 2
    UNKNOWN = 3
    STREAM = 4
    BENCHMARK = 5
    OPEN = 6
    CLOSE = 7
    HEARD = 8


class Encoded(NamedTuple):
    ids: list[int]
    window_start: int
    # With its two markers.
    term_start: int
    term_end: int


class CandidateEncoder:
    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        self.tokenizer = tokenizer
        self._window = window
        self._space = tokenizer.token_to_id("▁")

    @classmethod
    def load(cls, folder: Path, window: int) -> Self:
        return cls(Tokenizer.from_file(str(folder / TOKENIZER_FILE)), window)

    def encode(self, candidate: Candidate) -> Encoded:
        standard = Reserved.STREAM if candidate.standard == "stream" else Reserved.BENCHMARK
        question = [Reserved.START, standard, *self._ids(candidate.meaning)[:_LONGEST_MEANING]]
        if candidate.typed_as:
            question += [Reserved.HEARD, *self._ids(candidate.typed_as)[:_LONGEST_TERM]]
        question.append(Reserved.END)
        before = self._ids(candidate.before)[-self._window :]
        term = [Reserved.OPEN, *self._ids(candidate.term)[:_LONGEST_TERM], Reserved.CLOSE]
        after = self._ids(candidate.after)[: self._window]
        term_start = len(question) + len(before)
        ids = list(map(int, [*question, *before, *term, *after, Reserved.END]))
        return Encoded(ids, len(question), term_start, term_start + len(term))

    def _ids(self, text: str) -> list[int]:
        # A bare word-start piece says nothing, and Chinese would get one before every part.
        return [token for token in self.tokenizer.encode(text).ids if token != self._space]


def as_arrays(batch: Sequence[Encoded], width: int = 0) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The padded ids, and for each row the weights that average the term's states and the window's."""
    width = max(width, *(len(encoded.ids) for encoded in batch))
    ids = np.full((len(batch), width), Reserved.PAD, np.int64)
    pooling = np.zeros((len(batch), 2, width), np.float32)
    for row, (tokens, window_start, term_start, term_end) in enumerate(batch):
        ids[row, : len(tokens)] = tokens
        pooling[row, 0, term_start:term_end] = 1 / (term_end - term_start)
        pooling[row, 1, window_start : len(tokens)] = 1 / (len(tokens) - window_start)
    return ids, pooling
