"""The posts that are timed, and the ways in which the parts cut them."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import orjson

from jointedi_core.detector import Detector, Occurrence
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import Reading
from jointedi_core.inputs.values import FileRecord
from jointedi_core.models.loading import load_scorer
from jointedi_core.pipeline import Pipeline
from jointedi_core.scorer import Candidate

_LARGEST_RECORD = 900_000
# For the peer and the commands.
_SAMPLE = 20_000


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
        if not any(map(self.occurrences_in, self.sample)):
            raise JointEDIError("No post holds a term of the lexicon, so there is nothing to time; give more posts.")

    def occurrences_in(self, item: Item) -> Sequence[Occurrence]:
        return self._pipeline.match(item.reading).occurrences

    @cached_property
    def texts(self) -> list[str]:
        """Of the sample."""
        return [text for item in self.sample for post in item.reading.posts for text in post.texts.values()]

    def candidates_in(self, items: Iterable[Item]) -> list[Candidate]:
        return [occurrence.candidate for item in items for occurrence in self.occurrences_in(item)]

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
        for item in items:
            candidates = self.candidates_in([item])
            asked += len(candidates)
            if seen.isdisjoint(candidates) and len(set(candidates)) == len(candidates):
                seen.update(candidates)
                kept.append((item, bool(candidates)))
        plain = [item.key for item, has_term in kept if not has_term]
        excess = len(kept) - len(items) * len(seen) // asked if asked else 0
        dropped = set(random.Random(0).sample(plain, max(0, min(excess, len(plain)))))
        return [item for item, _ in kept if item.key not in dropped]
