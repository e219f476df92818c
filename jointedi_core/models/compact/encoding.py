"""A candidate as the compact model's tokens:

<s> standard meaning [heard typed-form] </s> before «term» after </s>
"""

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

    def pooling(self) -> NDArray[np.float32]:
        """By token, the weights that average the term's states and the window's."""
        weights = np.zeros((len(self.ids), 2), np.float32)
        weights[self.term_start : self.term_end, 0] = 1 / (self.term_end - self.term_start)
        weights[self.window_start :, 1] = 1 / (len(self.ids) - self.window_start)
        return weights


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
