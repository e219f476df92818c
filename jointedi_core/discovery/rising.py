"""The grams that many authors use more than before, each whole. No model is asked here."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointedi_core.discovery.grams import LONGEST_GRAM, Hashes, Places, Tokens, span_of
from jointedi_core.discovery.past import Past
from jointedi_core.discovery.recent import Text

FEWEST_USES, FEWEST_AUTHORS = 6, 5
_MOST_FROM_ONE_AUTHOR = 3
# A known word with a new sense keeps its old uses, so it may not even double.
_LEAST_RISE, _STEEP_RISE = 1.4, 4
_LEAST_SURPRISE = 1.0
# As if every gram had been seen this much more often in the past.
_PRIOR_USES = 0.5
_MOST_OF_ONE_SIZE = 4_000
_SHARE_OF_A_PIECE = 0.8
# A gram is a unit if it holds this share of the uses of each of its tokens. "The zorblat" holds few of those of "the".
_SHARE_OF_A_UNIT = 0.03
# Of a gram's rise, what a longer unit must hold to count among the terms that share it, and to be a term beside it.
_SHARE_OF_A_SHARER, _SHARE_OF_A_RIVAL = 0.2, 0.4
_LEAST_COHESION = 10


class Use(NamedTuple):
    of: Text
    # Among the text's tokens.
    first: int
    size: int

    @property
    def span(self) -> tuple[int, int]:
        return span_of(self.of.text, self.first, self.size)


@dataclass(frozen=True, eq=False)
class Rising:
    tokens: tuple[int, ...]
    texts: Sequence[Text]
    # Which of `texts` hold it, and at which token. As objects, the uses in one wave of spam would take gigabytes.
    holders: NDArray[np.int32]
    firsts: NDArray[np.int32]
    authors: int
    # The uses that these texts would hold, were the gram as common as before.
    expected: float
    # The log-likelihood ratio of a rise against chance.
    surprise: float
    # How often the texts use the commonest of its tokens, within it or not.
    commonest_token: int
    # The uses that they would hold if their tokens stood in a random order.
    by_chance: float

    def uses(self, most: int | None = None) -> list[Use]:
        """One for each text, in an order that is random, and stays as texts come and go."""
        places = zip(self.holders[:most].tolist(), self.firsts[:most].tolist(), strict=True)
        return [Use(self.texts[holder], first, len(self.tokens)) for holder, first in places]

    @property
    def count(self) -> int:
        return len(self.holders)

    @property
    def excess(self) -> float:
        return self.count - self.expected

    @property
    def is_steep(self) -> bool:
        return self.count >= _STEEP_RISE * self.expected

    @property
    def is_unit(self) -> bool:
        return self.is_steep and self.count >= _SHARE_OF_A_UNIT * self.commonest_token

    @property
    def is_stock_phrase(self) -> bool:
        """Such as "with me": common words that meet little more often than by chance, and have not risen steeply."""
        return len(self.tokens) > 1 and not self.is_steep and self.count < _LEAST_COHESION * self.by_chance

    def follows(self, part: "Rising") -> bool:
        """Whether it rises only because that part does, as "some zorblat" follows "zorblat"."""
        return part.is_steep and not (self.is_unit and self.excess >= _SHARE_OF_A_RIVAL * part.excess)

    def is_explained_by(self, new_uses: float) -> bool:
        """Whether those are nearly all of its rise. Some of a steep one may be chance in its usual uses."""
        chance = math.sqrt(self.expected) if self.is_steep else 0
        return new_uses >= _SHARE_OF_A_PIECE * (self.excess - chance)

    def is_piece_of(self, longer: "Rising") -> bool:
        """Nearly all of its rise, or of its uses, is the longer one's."""
        if longer.is_steep:
            return self.is_explained_by(longer.excess)
        return longer.count >= _SHARE_OF_A_PIECE * self.count


def find_rising(recent: Iterable[Text], past: Past) -> list[Rising]:
    """The most surprising first. Copies of one text count once."""
    texts = list({each.text: each for each in recent}.values())
    if not texts or not past.texts:
        return []
    found = {each.tokens: each for each in _all_rising(texts, past)}
    pieces = _pieces(found)
    whole = {tokens: each for tokens, each in found.items() if tokens not in pieces}
    own = (
        each
        for tokens, each in whole.items()
        if len(tokens) < LONGEST_GRAM and not each.is_stock_phrase
        if not any(part in whole and each.follows(whole[part]) for part in _parts(tokens))
    )
    return sorted(own, key=lambda each: -each.surprise)


def _pieces(found: dict[tuple[int, ...], Rising]) -> set[tuple[int, ...]]:
    pieces = set()
    # A few new terms may share a word or a character, which is then a piece of neither alone.
    shared: defaultdict[tuple[int, ...], list[NDArray[np.int32]]] = defaultdict(list)
    for tokens, longer in found.items():
        for part in filter(found.__contains__, _parts(tokens)):
            if found[part].is_piece_of(longer):
                pieces.add(part)
            if longer.is_unit and longer.excess >= _SHARE_OF_A_SHARER * found[part].excess:
                shared[part].append(longer.holders)
    counts = {part: len(np.unique(np.concatenate(holders))) for part, holders in shared.items()}
    return pieces | {part for part, count in counts.items() if found[part].is_explained_by(count)}


def _all_rising(texts: list[Text], past: Past) -> Iterator[Rising]:
    tokens = Tokens(each.text for each in texts)
    order = np.array([zlib.crc32(each.text.encode()) for each in texts])
    scale = len(texts) / past.texts
    starts, grams = tokens.single()
    for size in range(1, LONGEST_GRAM + 1):
        # A gram is no more common than its beginning, so the rare ones need not be made longer.
        common, counts = _common(grams)
        if size == 1:
            token_uses = dict(zip(common.tolist(), counts.tolist(), strict=True))
        is_common = _is_among(grams, common)
        starts, grams = starts[is_common], grams[is_common]
        before = past.uses(common) + _PRIOR_USES
        surprises = _surprise(counts, before, scale)
        chosen = np.sort(np.argsort(-surprises)[: min(_MOST_OF_ONE_SIZE, (surprises >= _LEAST_SURPRISE).sum())])
        for index, places in zip(chosen, _places_of(common[chosen], starts, grams), strict=True):
            holders, firsts = np.unique(tokens.texts_at(places), return_index=True)
            within = places[firsts] - tokens.firsts[holders]
            shuffled = np.argsort(order[holders], kind="stable")
            few, authors = _a_few_from_each_author(texts[holder] for holder in holders[shuffled].tolist())
            kept = shuffled[few]
            surprise = float(_surprise(len(kept), before[index], scale))
            if len(kept) >= FEWEST_USES and authors >= FEWEST_AUTHORS and surprise >= _LEAST_SURPRISE:
                own = tuple(tokens.hashes[places[0] : places[0] + size].tolist())
                uses = holders[kept].astype(np.int32), within[kept].astype(np.int32)
                expected = float(before[index] * scale)
                of_tokens = [token_uses[token] for token in own]
                by_chance = math.prod(of_tokens) / len(tokens.hashes) ** (size - 1)
                yield Rising(own, texts, *uses, authors, expected, surprise, max(of_tokens), by_chance)
        starts, grams = tokens.longer(starts, grams, size)


def _common(grams: Hashes) -> tuple[Hashes, Places]:
    """Those that occur FEWEST_USES times or more, in order, with their counts."""
    # Such a gram still stands `gap` places further on. This takes less memory than counting them all.
    ordered, gap = np.sort(grams), FEWEST_USES - 1
    common, counts = np.unique(ordered[gap:][ordered[gap:] == ordered[:-gap]], return_counts=True)
    return common, counts + gap


def _is_among(grams: Hashes, ordered: Hashes) -> Any:
    if not len(ordered):
        return np.zeros(len(grams), bool)
    return ordered.take(np.searchsorted(ordered, grams), mode="clip") == grams


def _places_of(wanted: Hashes, starts: Places, grams: Hashes) -> list[Places]:
    is_wanted = _is_among(grams, wanted)
    starts, grams = starts[is_wanted], grams[is_wanted]
    order = np.argsort(grams, kind="stable")
    return np.split(starts[order], np.searchsorted(grams[order], wanted))[1:]


def _surprise(now: Any, before: Any, scale: float) -> Any:
    """The log-likelihood ratio of a rise, for two counts or two arrays of them. 0 where the rise is too slight."""
    pooled = (now + before) / (1 + scale)
    ratio = now * np.log(now / (pooled * scale)) + before * np.log(before / pooled)
    return np.where(now >= _LEAST_RISE * before * scale, ratio, 0)


def _a_few_from_each_author(texts: Iterable[Text]) -> tuple[list[int], int]:
    """Their places among those given, and how many authors there are. A post that names none is its own."""
    kept, by_author = [], Counter[str]()
    for place, text in enumerate(texts):
        by_author[author := text.author_id or text.post_id] += 1
        if by_author[author] <= _MOST_FROM_ONE_AUTHOR:
            kept.append(place)
    return kept, len(by_author)


def _parts(tokens: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for size in range(1, len(tokens)):
        yield from (tokens[start : start + size] for start in range(len(tokens) - size + 1))
