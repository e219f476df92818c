"""Restoring an English word that was typed in disguise: w33d, w.e.e.d, weeeeed, w**d, or part Cyrillic.

A word is only ever restored to one that the caller knows, so the rest of a text stays as it is.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice, product
from string import ascii_lowercase, digits

from ahocorasick_rs import AhoCorasick, Implementation

from jointedi_core.text.sheet import Sheet
from jointedi_core.text.traced import Replacement

# Lower-case Cyrillic and Greek, with the Latin letters that they or their capitals pass for.
_LOOK_ALIKES = dict(zip("аеорсухіјѕԁԛԝһкмнтвпгαβεικορτχωζϲɑɡı", "aeopcyxijsdqwhkmhtbnrabeikoptxwzcagi", strict=True))
_LOOK_ALIKES |= {"η": "nh", "ν": "vn", "μ": "um", "υ": "uy", "є": "e", "ѵ": "v", "ш": "w", "ω": "w"}
# Canadian syllabics, which "fancy text" generators use; and the letters of which flags are made.
_LOOK_ALIKES |= dict(zip("ᗩᗷᑕᗪᖴᕼᒍᒪᗰᑎᑭᑫᖇᔕᑌᐯᗯᘔ", "abcdfhjlmnpqrsuvwz", strict=True))
_LOOK_ALIKES |= {chr(0x1F1E6 + index): letter for index, letter in enumerate(ascii_lowercase)}
_LEET = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b", "9": "g"}
_LEET |= {"@": "a", "$": "s", "!": "il", "€": "e", "¢": "c"}
_STANDS_FOR: dict[str, tuple[str, ...]] = {
    **{typed: tuple(letters) for typed, letters in (_LOOK_ALIKES | _LEET).items()},
    "*": ("", *"aeiou"),
}
_MOST_READINGS = 250
_LONGEST_WORD = 60

_FOREIGN = "".join(_LOOK_ALIKES)
_SIGN = f"[a-z0-9{_FOREIGN}@$€¢]"
_EDGE = "[a-z0-9\u0370-\u052f\u1400-\u167f@$€¢]"
_SEPARATOR = r"[._~+/|·•-]"
_ODD = rf"vv|[0-9{_FOREIGN}@$€¢]|[!*]{{1,3}}{_SIGN}|{_SEPARATOR}{_SIGN}"
_SUSPECT_WORD = re.compile(
    rf"(?<!{_EDGE})(?<![a-z]')(?:"
    rf"{_SIGN}(?:(?:\. |  |[ ,]){_SIGN}(?!{_EDGE}|'[a-z])){{2,{_LONGEST_WORD}}}"
    rf"|(?=[a-z]{{0,{_LONGEST_WORD}}}?(?:{_ODD}|(?P<letter>[a-z])(?P=letter){{2}}))"
    rf"{_SIGN}++(?:(?:[!*]{{1,3}}|{_SEPARATOR}){_SIGN}++){{0,{_LONGEST_WORD}}}+"
    rf")(?!{_EDGE})"
)
_SPACED_LETTERS = re.compile(rf"[ ,]{_SIGN}(?:\. |  |[ ,]){_SIGN}(?!{_EDGE})")
_ODD_SIGNS = AhoCorasick(
    [
        *f"{digits}{_FOREIGN}@$€¢",
        "vv",
        *(letter * 3 for letter in ascii_lowercase),
        *map("".join, product(f"!*{_SEPARATOR[1:-1]}", ascii_lowercase)),
    ],
    implementation=Implementation.DFA,
)
# A number or a handle is never restored, and they are the commonest stretches with a sign by far.
_INNOCENT = re.compile(f"[^a-z{_FOREIGN}]*+|@[a-z]+")
_PIECES = re.compile(rf"\. |  |[ ,]|{_SEPARATOR}")
_STRETCH = re.compile(r"([a-z])\1\1")
_RUN = re.compile(r"([a-z])\1{3,}")
_NUMBER_OR_CODE = re.compile(r"[$€]?(?:\d{2,}[a-z]*|\d[a-z]{0,2})|[a-z]\d+|[a-z]+\d{3,}|@.*")
_PART = re.compile(r"[^._~+/|·•, -]{3,}")
_ONE_LETTER_WORDS = "aiur24"
_LATIN = re.compile("[a-z\U0001f1e6-\U0001f1ff]")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")
_NEIGHBOURHOOD = 30


def restorations(sheet: Sheet, known: frozenset[str]) -> Iterator[tuple[int, list[Replacement]]]:
    """By a text's key, the span of each disguised word and the known word that it reads as."""
    for key, suspects in _suspects(sheet).items():
        if suspects and (replacements := list(_restored(sheet.texts[key], suspects, known))):
            yield key, replacements


def _suspects(sheet: Sheet) -> dict[int, list[re.Match[str]]]:
    """The pattern is slow, so it is only tried in the stretches that hold a sign that it needs."""
    suspects: dict[int, list[re.Match[str]]] = {}
    for key, signs in sheet.by_text(_ODD_SIGNS.find_matches_as_indexes(sheet.joined)).items():
        text, end = sheet.texts[key], 0
        own = suspects[key] = []
        for _, sign, _ in signs:
            if sign >= end:
                start, end = text.rfind(" ", 0, sign) + 1, text.find(" ", sign) % (len(text) + 1)
                if not _INNOCENT.fullmatch(text, start, end):
                    own += _SUSPECT_WORD.finditer(text, start, end)
    for key, text in sheet.texts.items():
        if _SPACED_LETTERS.search(text):
            suspects[key] = list(_SUSPECT_WORD.finditer(text))
    return suspects


def _restored(text: str, suspects: list[re.Match[str]], known: frozenset[str]) -> Iterator[Replacement]:
    for suspect in suspects:
        if (suspect[0][0] == "@" and suspect[0][1:].isalpha()) or suspect[0].isdecimal():
            continue
        if known.issuperset(suspect[0].split("-")):
            continue
        start, end = suspect.span()
        # A word with no Latin letter is Russian or Greek, unless it stands alone among Latin ones.
        round_it = text[max(0, start - _NEIGHBOURHOOD) : start] + text[end : end + _NEIGHBOURHOOD]
        if not _LATIN.search(suspect[0]) and (
            not _GREEK_OR_CYRILLIC.search(suspect[0])
            or _GREEK_OR_CYRILLIC.search(round_it)
            or not _LATIN.search(round_it)
        ):
            continue
        whole = ((left, right, _known_reading(text[left:right], known)) for left, right in _trimmed(text, start, end))
        if found := next(((left, right, word) for left, right, word in whole if word), None):
            yield found
        elif not suspect[0].isalnum():
            # "w33d/c0ke" is two words.
            for part in _PART.finditer(text, start, end):
                if word := _known_reading(part[0], known):
                    yield *part.span(), word


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """In "a w e e d 4 sale", words of one letter stand beside the word that is spelt out."""
    lefts, rights = [start], [end]
    while len(lefts) < 4 and text[lefts[-1]] in _ONE_LETTER_WORDS and text[lefts[-1] + 1 : end].startswith(" "):
        lefts.append(lefts[-1] + 2)
    while len(rights) < 4 and text[rights[-1] - 1] in _ONE_LETTER_WORDS and text[start : rights[-1] - 1].endswith(" "):
        rights.append(rights[-1] - 2)
    return product(lefts, rights)


# Ordinary posts repeat the same few suspects, such as "sooo" and "and/or".
@lru_cache(maxsize=4096)
def _known_reading(typed: str, known: frozenset[str]) -> str | None:
    pieces = _PIECES.split(_RUN.sub(r"\1\1\1", typed))
    joined = "".join(pieces)
    # "45s" or "B3" is what it seems.
    if not 3 <= len(joined) <= _LONGEST_WORD or not any(map(_is_letter, joined)) or _NUMBER_OR_CODE.fullmatch(joined):
        return None
    if len(pieces) > 1 and not _is_one_word(typed, pieces):
        return None
    # "sooo" is "so", but most pairs of signs could be read as some word of two letters.
    shortest = 2 if joined.isalpha() else 3
    return next((word for word in _readings(joined) if len(word) >= shortest and word in known), None)


def _is_one_word(typed: str, pieces: list[str]) -> bool:
    """Tells "w.e.e.d" and "un-alive" from "he.at" with a space missing, and from "1, 2, a"."""
    if " " in typed or "," in typed:
        return sum(all(map(_is_letter, piece)) for piece in pieces) * 2 >= len(pieces)
    two_words = "." in typed and all(piece.isalpha() and len(piece) > 1 for piece in pieces)
    return not two_words or len(typed) > 7


def _is_letter(character: str) -> bool:
    return character.isalpha() or character in _LOOK_ALIKES


def _readings(typed: str) -> Iterator[str]:
    is_stretched = bool(_STRETCH.search(typed))
    choices: list[tuple[str, ...]] = []
    for character, run in groupby(typed):
        count = len(list(run))
        letters = _STANDS_FOR.get(character, (character,))
        if character == "v" and count == 2:
            choices.append(("vv", "w"))
        elif count > 2 - is_stretched and character != "*":
            choices.append(tuple(letter * times for letter in letters for times in (2, 1)))
        else:
            choices.extend([letters] * count)
    return map("".join, islice(product(*choices), _MOST_READINGS))
