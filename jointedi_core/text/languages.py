"""Whether the words round a term are in a language that we do not cover."""

import re
from collections.abc import Sequence

import pycld2

from jointedi_core.categories import LANGUAGES
from jointedi_core.text.patterns import HAN, HAN_RANGE, HANDLE, LINK

_REACH = 120
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
# Not those of a face, such as ¯\_(ツ)_/¯.
_KANA_IN_WORDS = re.compile(f"[{_KANA}]{{2,}}|(?<=[{HAN_RANGE}])[{_KANA}]|[{_KANA}](?=[{HAN_RANGE}])")
_LETTERS_A_WORD = 4
# Chinese adverts borrow a の or two.
_KANA_SHARE = 0.2
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# With fewer words, slang is too often taken for another language. The post's own tag makes up for some.
_FEWEST_WORDS, _FEWEST_WORDS_TAGGED = 4, 2
# This many words on each side are asked about by themselves, so that foreign padding hides no English.
_NEAR_WORDS = 3
# One of these next to the term settles it at once, as it does for most English posts.
_ENGLISH_ONLY = frozenset("the and with this that you your have they from got need anyone who".split())  # noqa: SIM905
# Japanese was told by its kana already, and CLD2 takes a face for it.
_COVERED_OR_UNKNOWN = ("en", "zh", "zh-Hant", "ja", "un")


def other_language(text: str, start: int, end: int, tags: Sequence[str] = ()) -> str:
    """Its code, such as `de`; or nothing if the text may be English or Chinese. The term itself has no say."""
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    left, right = (_WORD.findall(HANDLE.sub(" ", LINK.sub(" ", side))) for side in (before, after))
    near = [*left[-_NEAR_WORDS:], *right[:_NEAR_WORDS]]
    if not _ENGLISH_ONLY.isdisjoint(map(str.lower, near)):
        return ""
    if not (before.isascii() and after.isascii()):
        kana, han = sum(map(len, _KANA_IN_WORDS.findall(f"{before}一{after}"))), len(HAN.findall(before + after))
        latin = sum(word.isascii() for word in left + right)
        if kana >= 2 and kana >= _KANA_SHARE * (kana + han + _LETTERS_A_WORD * latin):
            return "ja"
        if han > 1:
            return ""
    is_tagged = bool(tags) and not set(tags) & set(LANGUAGES)
    if len(left) + len(right) < (_FEWEST_WORDS_TAGGED if is_tagged else _FEWEST_WORDS):
        return ""
    language = _detected([*left, *right])
    if language in _COVERED_OR_UNKNOWN or language.startswith("xx"):
        return ""
    return "" if _detected(near) == "en" else language


def _detected(words: Sequence[str]) -> str:
    return str(pycld2.detect(" ".join(words), isPlainText=True, bestEffort=True)[2][0][1])
