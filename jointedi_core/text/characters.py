"""Folding one character at a time: width, case, marks, ornamental letters, traditional forms."""

import re
import unicodedata
from functools import cache
from typing import Any

from jointedi_core.text.patterns import HAN
from jointedi_core.text.tables import LazyTable, OneToOneTable
from jointedi_core.text.traced import Replacement

MARKS = ("Mn", "Me")
_LATIN_LETTER_NAME = re.compile(r"LATIN (?:SMALL |CAPITAL )?LETTER (?:SMALL CAPITAL )?([A-Z])(?: WITH .*)?$")
# Letters and symbols that are drawn as nothing, or as a gap.
BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800\ufffc\U00013441\U00013442\U0001d159"
_BRACKETED_LETTER = re.compile(r"\([A-Za-z]\)")
# Control characters, but for those that are white space.
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_PUNCTUATION = {"’": "'", "‘": "'", "ʼ": "'", "‐": "-", "‑": "-", "–": "-", "…": "…"}
# Stands for a character whose folded form is not one character long. Unicode never assigns it.
_IRREGULAR = re.compile("\uffff")


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _is_plain(text: str) -> bool:
    return text.isascii() and (text.isprintable() or not _CONTROL.search(text))


def _make_legible(character: str) -> str:
    if _CONTROL.match(character):
        return ""
    if character.isascii():
        return character
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    if character in BLANK_LETTERS:
        return " "
    if ord(character) in _SKIN_TONES or character == _IRREGULAR.pattern:
        return ""
    decomposed = unicodedata.normalize("NFKD", character)
    if _BRACKETED_LETTER.fullmatch(decomposed):
        return decomposed[1]
    # "™" and "²" would run into the word before them.
    if (len(decomposed) > 1 and unicodedata.category(character) == "So") or unicodedata.category(character) == "No":
        return character
    visible = (part for part in decomposed if unicodedata.category(part) not in (*MARKS, "Cf"))
    return unicodedata.normalize("NFC", "".join(map(_plain_letter, visible)))


def _plain_letter(character: str) -> str:
    if HAN.match(character):
        return str(_simplifier().convert(character))
    if not character.isascii() and (named := _LATIN_LETTER_NAME.search(unicodedata.name(character, ""))):
        return named[1].lower()
    return character


_LEGIBLE = LazyTable(_make_legible)
_FOLDED = LazyTable(lambda character: _make_legible(character).casefold())
_FOLDED_IN_PLACE = OneToOneTable(
    lambda character: folded if len(folded := _FOLDED[ord(character)]) == 1 else _IRREGULAR.pattern
)


def legible(text: str) -> str:
    """For a model's eyes: letter case is kept, and offsets are not."""
    return text if _is_plain(text) else text.translate(_LEGIBLE)


def fold_characters(texts: dict[int, str]) -> dict[int, list[Replacement]]:
    """Folds each text in place, at its old length. Returns the replacements still due, which change a length."""
    others = {}
    for key, text in texts.items():
        if _is_plain(text):
            texts[key] = text.lower()
        else:
            others[key] = text
    if not others:
        return {}
    joined = _FOLDED_IN_PLACE.translate("".join(others.values()))
    still_due, end = {}, 0
    for key, typed in others.items():
        start, end = end, end + len(typed)
        texts[key] = text = joined[start:end]
        if _IRREGULAR.pattern in text:
            still_due[key] = [(*at.span(), _FOLDED[ord(typed[at.start()])]) for at in _IRREGULAR.finditer(text)]
    return still_due
