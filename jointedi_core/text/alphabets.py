"""Reading the alphabets of "fancy text" generators, which borrow their letters from other scripts: 山乇乇ᗪ, ₩ɆɆĐ, pǝǝʍ.

A word is only ever restored to one that the caller knows. Styles that Unicode itself calls Latin are folded elsewhere.
"""

import re
from collections.abc import Container, Iterator
from importlib.resources import files
from itertools import islice, product
from string import ascii_lowercase

from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.traced import Replacement

# These give a Latin letter another's place, and are often written from right to left.
_TURNED = [
    dict(zip(alphabet, ascii_lowercase, strict=True))
    for alphabet in (
        "ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz",
        "ɐqɔpǝɟɓɥıɾʞןɯuodbɹsʇnʌʍxʎz",
        "ɒdɔbɘʇϱʜiįʞlmnoqpɿƨƚυvwxγz",
    )
]
_MOST_READINGS = 64


def _letters_by_glyph() -> dict[str, str]:
    """Each line of the file is one style, from a to z."""
    letters: dict[str, str] = {}
    for alphabet in files("jointedi_core.text").joinpath("alphabets.txt").read_text(encoding="utf-8").split():
        for glyph, letter in zip(alphabet, ascii_lowercase, strict=True):
            if legible(glyph).lower() != letter and letter not in letters.get(glyph, ""):
                letters[glyph] = letters.get(glyph, "") + letter
    return letters


_LETTERS = _letters_by_glyph()
_FOREIGN = sorted(glyph for glyph in {*_LETTERS}.union(*_TURNED) if not glyph.isascii())
# A pattern tries characters past U+FFFF one by one, so those are given as a range.
_NEAR, _FAR = ([glyph for glyph in _FOREIGN if (glyph > "\uffff") == is_far] for is_far in (False, True))
_GLYPHS = f"{''.join(_NEAR)}{_FAR[0]}-{_FAR[-1]}"
_SIGN = re.compile(rf"[{_GLYPHS}](?:[{_GLYPHS}A-Za-zÀ-ʯ]|(?<=[A-Za-zÀ-ʯ].))")
_WORD = re.compile(rf"(?:[{_GLYPHS}]|[^\W\d_{HAN_RANGE}]){{3,}}")
_ONE_REAL_SCRIPT = re.compile(rf"[\u0370-\u03ff]+|[\u0400-\u04ff]+|[\u3040-\u30ff{HAN_RANGE}]+")
_LONGEST_WORD = 30


def ornamental_words(text: str, known: Container[str]) -> list[Replacement]:
    """The span of each, and the known word that it reads as."""
    if text.isascii() or not _SIGN.search(text):
        return []
    styled = [
        (word, readings)
        for word in _WORD.finditer(text)
        if len(word[0]) <= _LONGEST_WORD and _SIGN.search(word[0]) and (readings := list(_readings(word[0])))
    ]
    # Russian, Greek and Japanese words are what they seem, unless they stand among words that mix scripts.
    if all(_ONE_REAL_SCRIPT.fullmatch(word[0]) for word, _ in styled):
        return []
    return [
        (*word.span(), reading)
        for word, readings in styled
        if (reading := next((reading for reading in readings if reading in known), None))
    ]


def _readings(word: str) -> Iterator[str]:
    yield from map("".join, islice(product(*map(_letters_of, word)), _MOST_READINGS))
    for alphabet in _TURNED:
        if all(glyph in alphabet for glyph in word):
            upright = "".join(map(alphabet.__getitem__, word))
            yield from (upright[::-1], upright)


def _letters_of(glyph: str) -> list[str]:
    plain = legible(glyph).casefold()
    return [*[plain] * plain.isascii(), *_LETTERS.get(glyph, "")]
