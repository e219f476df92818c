"""What ordinary English says of a run of letters. The word list loads when first needed, in a tenth of a second."""

from functools import cache, lru_cache
from importlib.resources import as_file, files
from typing import Any

# The word list lacks most words of one or two letters.
_SHORT_WORDS = frozenset(
    "a i u am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we".split()  # noqa: SIM905
)


@cache
def _dictionary() -> Any:
    from symspellpy import SymSpell

    # With no edits allowed it corrects no spelling, and builds no large index for that.
    dictionary = SymSpell(max_dictionary_edit_distance=0, prefix_length=1)
    with as_file(files("symspellpy") / "frequency_dictionary_en_82_765.txt") as path:
        dictionary.load_dictionary(path, term_index=0, count_index=1, encoding="utf-8-sig")
    return dictionary


@lru_cache(maxsize=10_000)
def split_words(letters: str) -> list[str]:
    """`weedforsale` as its likeliest words."""
    return list(_dictionary().word_segmentation(letters).segmented_string.split())


def is_word(letters: str) -> bool:
    return letters in (_SHORT_WORDS if len(letters) <= 2 else _dictionary().words)
