"""Batches of like length, so that little work goes on padding."""

from collections.abc import Iterator, Sequence


def batches_by_length(lengths: Sequence[int], token_budget: int, *, padded: bool = True) -> Iterator[list[int]]:
    """Indices into `lengths`. Without `padded`, all the rows of a batch are equally long."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        full = (len(batch) + 1) * lengths[index] > token_budget
        if batch and (full or (not padded and lengths[index] != lengths[batch[0]])):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
