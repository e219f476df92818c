"""Choosing a bounded part of a post that is padded with terms, so that padding hides nothing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import TypeVar

_Item = TypeVar("_Item")


def spread(
    items: Iterable[_Item], most: int, term: Callable[[_Item], Hashable], context: Callable[[_Item], Hashable]
) -> list[_Item]:
    """Each term takes its turn. A term's uses in the same context count once, and are taken from both ends."""
    by_term: defaultdict[Hashable, dict[Hashable, _Item]] = defaultdict(dict)
    for item in items:
        by_term[term(item)].setdefault(context(item), item)
    turns = zip_longest(*(_from_both_ends(list(uses.values())) for uses in by_term.values()))
    return list(islice((item for item in chain.from_iterable(turns) if item is not None), most))


def _from_both_ends(items: list[_Item]) -> Iterator[_Item]:
    return islice(chain.from_iterable(zip(items, reversed(items), strict=True)), len(items))
