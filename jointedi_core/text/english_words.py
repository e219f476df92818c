"""What ordinary English says of a run of letters. The word list loads when first needed, in a tenth of a second."""

from functools import cache
from importlib.resources import as_file, files
from itertools import accumulate
from math import log

# The word list lacks most words of one or two letters.
_SHORT_WORDS = "a i u am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we"
_WORDS_COUNTED, _USES_OF_A_SHORT_WORD = 10**12, 10**9


@cache
def _uses() -> dict[str, int]:
    from symspellpy import SymSpell

    # With no edits allowed it builds no large index for correcting spelling.
    dictionary = SymSpell(max_dictionary_edit_distance=0, prefix_length=1)
    with as_file(files("symspellpy") / "frequency_dictionary_en_82_765.txt") as path:
        dictionary.load_dictionary(path, term_index=0, count_index=1, encoding="utf-8-sig")
    longer = {word: uses for word, uses in dictionary.words.items() if len(word) > 2}
    return longer | dict.fromkeys(_SHORT_WORDS.split(), _USES_OF_A_SHORT_WORD)


def split_words(letters: str) -> list[str]:
    """`weedforsale` as its likeliest words; or nothing if scraps would be left over."""
    uses = _uses()
    # By where they end: the likeliest words so far, and their surprise.
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}
    for start in range(len(letters)):
        if start not in best:
            continue
        surprise, words = best[start]
        for word in filter(uses.__contains__, accumulate(letters[start:])):
            end, way = start + len(word), (surprise + log(_WORDS_COUNTED / uses[word]), [*words, word])
            if end not in best or way < best[end]:
                best[end] = way
    return best[len(letters)][1] if len(letters) in best else []


def is_word(letters: str) -> bool:
    return letters in _uses()
