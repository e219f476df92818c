"""Whether two posts are of one wave."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from jointedi_core.text.patterns import HAN, HAN_RANGE, HANDLE, LINK

# A Chinese character, or a word with no digit in it. Numbers, links and handles are what spammers vary.
_WORD = re.compile(rf"[{HAN_RANGE}]|(?<![^\W_{HAN_RANGE}])[^\W\d_{HAN_RANGE}]++(?!\d)")
_PAIRS_IN_COMMON = 0.6
# A template has a few short blanks, such as a greeting, a town and a name. Lengths are in words.
_MOST_BLANKS = 3
_LONGEST_BLANK = 6
_FIXED_BESIDES_THE_TERM = 3
_FIXED_SHARE = 0.4


def words_of(text: str) -> list[str]:
    return _WORD.findall(HANDLE.sub(" ", LINK.sub(" ", text)).casefold())


def pairs_of(words: Sequence[str]) -> set[tuple[str, str]]:
    return set(pairwise(["", *words, ""]))


def are_near_identical(one: Sequence[str], other: Sequence[str]) -> bool:
    ours, theirs = pairs_of(one), pairs_of(other)
    return len(ours & theirs) >= _PAIRS_IN_COMMON * len(ours | theirs)


def share_a_template(one: Sequence[str], other: Sequence[str], term: Sequence[str]) -> bool:
    needed = max(_length(term) + _FIXED_BESIDES_THE_TERM, _FIXED_SHARE * min(_length(one), _length(other)))
    theirs = set(other)
    # Aligning is slow, and most posts fail this.
    if _length([word for word in one if word in theirs]) < needed:
        return False
    # A lone word in common is chance.
    *runs, end = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    runs = [run for run in runs if run.size > 1]
    blanks = [
        max(_length(one[start + size : next_start]), _length(other[other_start + size : other_next_start]))
        for (start, other_start, size), (next_start, other_next_start, _) in pairwise([(0, 0, 0), *runs, end])
    ]
    fixed = sum(_length(one[run.a : run.a + run.size]) for run in runs)
    return fixed >= needed and sum(map(bool, blanks)) <= _MOST_BLANKS and max(blanks) <= _LONGEST_BLANK


def _length(words: Sequence[str]) -> float:
    """A Chinese word has about two characters."""
    return len(words) - len(HAN.findall("".join(words))) / 2
