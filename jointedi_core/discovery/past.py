"""How common each gram has been: a count-min sketch, which has a fixed size and holds no text."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from jointedi_core.batches import batches_by_size
from jointedi_core.discovery.grams import LONGEST_GRAM, Hashes, Tokens

# Each row takes its own bits of a gram's hash.
_ROWS, _BITS = 3, 21
SHAPE = (_ROWS, 2**_BITS)
_BATCH_CHARACTERS = 200_000
_NEVER_SEEN = np.random.default_rng(0).integers(2**64, size=1_000, dtype=np.uint64)


class Past:
    def __init__(self, counts: NDArray[np.float32] | None = None, texts: float = 0) -> None:
        self.counts = np.zeros(SHAPE, np.float32) if counts is None else counts
        self.texts = texts

    def add(self, texts: Iterable[str]) -> None:
        for batch in batches_by_size(texts, lambda text: len(text) + 1, _BATCH_CHARACTERS):
            tokens = Tokens(distinct := set(batch))
            self.texts += len(distinct)
            starts, grams = tokens.single()
            for size in range(1, LONGEST_GRAM + 1):
                seen, times = np.unique(grams, return_counts=True)
                for row, cells in zip(self.counts, _cells(seen), strict=True):
                    np.add.at(row, cells, times.astype(np.float32))
                starts, grams = tokens.longer(starts, grams, size)

    def fade(self, share_left: float) -> None:
        self.counts *= share_left
        self.texts *= share_left

    def uses(self, grams: Hashes) -> NDArray[np.float32]:
        """An estimate for each: its count in the sketch, less what a gram that was never used would have there."""
        return np.maximum(0, self._least(grams) - np.median(self._least(_NEVER_SEEN)))

    def _least(self, grams: Hashes) -> NDArray[np.float32]:
        return np.min([row[cells] for row, cells in zip(self.counts, _cells(grams), strict=True)], axis=0)


def _cells(grams: Hashes) -> list[Hashes]:
    return [(grams >> np.uint64(row * _BITS)) & np.uint64(2**_BITS - 1) for row in range(_ROWS)]
