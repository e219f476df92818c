"""How Chinese characters, pinyin and emoji sound, with tones and regional differences left out."""

import csv
import re
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, product
from typing import Any

from jointedi_core.prepared import prepared
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN
from jointedi_core.text.segmenting import surprise

Sound = tuple[str, ...]
# Pairs that pinyin keyboards offer to treat alike. The others, r and l, and an and ang, match too much by chance.
_BLURRED = [
    (re.compile("^([zcs])h"), r"\1"),
    (re.compile("^n"), "l"),
    (re.compile("^f"), "h"),
    (re.compile("([ei])ng$"), r"\1n"),
]
# Slurs are often puns on these, never the reverse.
IN_NAMES_OF_GROUPS = frozenset("男女同黑白")
# Too common to be taken for a stand-in with no other evidence.
EVERYDAY = IN_NAMES_OF_GROUPS.union(
    "的了是在和有我你他她它们这那个不没也都就又还再够比老谁见要会过去来到说啊吗吧呢给而把被人"
)
# The surprise that ordinary words seldom reach: so much for any run of them, and so much more for each character.
_ODD_RUN, _ODD_CHARACTER = 4.2, 5
_LONGEST_SYLLABLE = 6
_LONGEST_PINYIN = 24


def _blur(syllable: str) -> str:
    for pattern, replacement in _BLURRED:
        syllable = pattern.sub(replacement, syllable)
    return syllable


def _pinyin(text: str) -> Sound:
    from pypinyin import lazy_pinyin

    # Characters with no known reading would otherwise be run together into one item.
    return tuple(map(_blur, lazy_pinyin(text, errors=list)))  # type: ignore[arg-type]


def sounds_of_term(term: str) -> set[Sound]:
    """A character may sound one way in the term and another alone, and a stand-in may follow either."""
    choices = ({within, *sounds_of(character)[0]} for character, within in zip(term, _pinyin(term), strict=True))
    return set(islice(product(*map(sorted, choices)), 8))


@lru_cache(maxsize=50_000)
def sounds_of(unit: str) -> tuple[Sound, ...]:
    """`unit` is one character or one run of Latin letters."""
    if HAN.match(unit):
        return ((_readings()["characters"].get(unit, unit),),)
    if unit.isascii():
        spelt = _syllables_in(unit) if len(unit) <= _LONGEST_PINYIN else None
        # Folding has made "nü" and "lü" into "nu" and "lu".
        return tuple(sorted({spelt, tuple("lv" if each == "lu" else each for each in spelt)})) if spelt else ()
    return tuple(map(tuple, _readings()["emoji"].get(unit, ())))


def exact_homophones(character: str) -> list[str]:
    """The simplified characters in modern use whose usual reading is the same, tone and all."""
    from pypinyin.pinyin_dict import pinyin_dict

    usual = pinyin_dict.get(ord(character), "").partition(",")[0]
    alike = (chr(code) for code, readings in pinyin_dict.items() if readings.partition(",")[0] == usual)
    return [each for each in alike if "\u4e00" <= each <= "\u9fff" and legible(each) == each]


def is_too_odd(characters: str) -> bool:
    """Whether they are unlikely as words, and so were more likely typed for their sound."""
    return surprise(characters) >= _ODD_RUN + _ODD_CHARACTER * len(characters)


def is_common_sound(characters: str) -> bool:
    """Whether ordinary posts hold pairs that sound like this one by chance."""
    first, *rest = (sounds_of(character)[0][0] for character in characters)
    return len(rest) == 1 and rest[0] in _common_sounds().get(first, ())


@cache
def _common_sounds() -> dict[str, set[str]]:
    table = files("jointedi_core.text").joinpath("common-sounds.txt").read_text(encoding="utf-8")
    return {first: set(seconds) for first, *seconds in map(str.split, table.splitlines())}


@lru_cache(maxsize=10_000)
def _syllables_in(letters: str) -> Sound | None:
    if not letters:
        return ()
    for size in range(min(_LONGEST_SYLLABLE, len(letters)), 1, -1):
        if letters[:size] in _syllables() and (rest := _syllables_in(letters[size:])) is not None:
            return (_blur(letters[:size]), *rest)
    return None


@cache
def _syllables() -> frozenset[str]:
    return frozenset(_readings()["syllables"])


@cache
def _readings() -> dict[str, Any]:
    return prepared("readings", _work_out_readings)


def _work_out_readings() -> dict[str, Any]:
    from pypinyin.contrib.tone_convert import to_normal
    from pypinyin.pinyin_dict import pinyin_dict

    toned = {chr(code): readings.partition(",")[0] for code, readings in pinyin_dict.items()}
    toneless = {reading: to_normal(reading) for reading in set(toned.values())}
    blurred = {reading: _blur(syllable) for reading, syllable in toneless.items()}
    table = files("jointedi_core.text").joinpath("emoji.csv").read_text(encoding="utf-8")
    return {
        "characters": {character: blurred[reading] for character, reading in toned.items()},
        "syllables": list(set(toneless.values())),
        "emoji": {
            legible(row["emoji"]): list(dict.fromkeys(map(_pinyin, row["words"].split())))
            for row in csv.DictReader(table.splitlines())
        },
    }
