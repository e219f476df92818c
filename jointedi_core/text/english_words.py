"""What ordinary English says of a run of letters. The word list loads when first needed, in a tenth of a second."""

from functools import lru_cache

# The word list holds most pairs of letters, as abbreviations.
_SHORT_WORDS = frozenset(
    "a i u am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we".split()  # noqa: SIM905
)


@lru_cache(maxsize=10_000)
def split_words(letters: str) -> list[str]:
    """`weedforsale` as its likeliest words."""
    import wordninja

    return list(wordninja.split(letters))


def is_word(letters: str) -> bool:
    return letters in _SHORT_WORDS if len(letters) <= 2 else len(split_words(letters)) == 1
