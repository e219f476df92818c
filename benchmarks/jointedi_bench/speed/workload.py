"""The posts that are timed, and the ways in which the parts cut them."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import orjson

from jointedi_core.batches import batches_by_size
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import Reading
from jointedi_core.inputs.values import FileRecord
from jointedi_core.models.loading import load_scorer
from jointedi_core.pipeline import Pipeline
from jointedi_core.scorer import Candidate

_LARGEST_RECORD = 900_000
# For the peer and the commands.
_SAMPLE = 20_000
_MATCHED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Item:
    key: bytes
    value: bytes
    reading: Reading
    # Its record's `source`, if it has one.
    origin: str


def as_messages(items: Iterable[Item]) -> list[tuple[bytes, bytes]]:
    return [(item.key, item.value) for item in items]


class Workload:
    """Shuffled, the same way each time."""

    def __init__(self, records: Iterable[tuple[FileRecord, Reading]], most: int | None = None) -> None:
        self.items = []
        for number, (record, reading) in enumerate(records):
            origin = record.value.get("source") if isinstance(record.value, dict) else None
            # orjson, as stock Faust stops at a NaN.
            self.items.append(Item(str(number).encode(), orjson.dumps(record.value), reading, str(origin)))
        if any(len(item.value) > _LARGEST_RECORD for item in self.items):
            raise JointEDIError(f"Stock Faust takes no record over {_LARGEST_RECORD:,} bytes; leave those out.")
        random.Random(0).shuffle(self.items)
        self.items = self.items[:most]
        self.sample = self.items[:_SAMPLE]
        self._pipeline = Pipeline(Detector(load_scorer()))
        if not any(self._candidates_of_each(self.sample)):
            raise JointEDIError("No post holds a term of the lexicon, so there is nothing to time; give more posts.")

    @cached_property
    def texts(self) -> list[str]:
        """Of the sample."""
        return [text for item in self.sample for post in item.reading.posts for text in post.texts.values()]

    def candidates_in(self, items: Iterable[Item]) -> list[Candidate]:
        return [candidate for own in self._candidates_of_each(items) for candidate in own]

    def _candidates_of_each(self, items: Iterable[Item]) -> Iterator[list[Candidate]]:
        for readings in batches_by_size((item.reading for item in items), lambda _: 1, _MATCHED_AT_ONCE):
            for outcome in self._pipeline.match_all(readings):
                yield [occurrence.candidate for occurrence in outcome.occurrences]

    def by_roughness(self, rough_origins: Collection[str]) -> dict[str, list[Item]]:
        return {
            kind: [item for item in self.items if (item.origin in rough_origins) == is_rough]
            for kind, is_rough in (("ordinary", False), ("rough", True))
        }

    def without_repeats(self, items: Sequence[Item]) -> list[Item]:
        """No candidate comes twice, so no cache can help.

        Posts with no term go too, until those that are left have as many candidates a post as all had.
        """
        seen: set[Candidate] = set()
        kept: list[tuple[Item, bool]] = []
        asked = 0
        for item, candidates in zip(items, self._candidates_of_each(items), strict=True):
            asked += len(candidates)
            if seen.isdisjoint(candidates) and len(set(candidates)) == len(candidates):
                seen.update(candidates)
                kept.append((item, bool(candidates)))
        plain = [item.key for item, has_term in kept if not has_term]
        excess = len(kept) - len(items) * len(seen) // asked if asked else 0
        dropped = set(random.Random(0).sample(plain, max(0, min(excess, len(plain)))))
        return [item for item, _ in kept if item.key not in dropped]
