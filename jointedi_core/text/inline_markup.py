"""Markup and entities that a reader does not see, and that can stand inside a term."""

import html
import re
from collections.abc import Iterator

from jointedi_core.text.characters import BLANK_LETTERS
from jointedi_core.text.patterns import ENTITY
from jointedi_core.text.traced import Replacement

_INLINE = "a|b|i|u|s|em|strong|span|font|mark|small|big|sub|sup|del|ins|code|wbr|color|size|spoiler"
# Blank letters and the thinnest spaces part some words, and hide inside others.
_BLANKS = f"{BLANK_LETTERS}\u2006\u2009\u200a\u202f"
_EMPHASIS = re.compile(rf"\|\||__|~~|`|[{_BLANKS}]{{1,4}}")
_TAG = rf"(?i:</?(?:{_INLINE})(?:\s[^<>]{{0,200}}|/)?>|\[/?(?:{_INLINE})(?:=[^\[\]]{{0,40}})?\])"
_UNSEEN = re.compile(
    _TAG
    # Chat emphasis inside a word. Round a whole word it is in no term's way.
    + rf"|(?P<word>(?<![A-Za-z])[A-Za-z]{{0,30}}(?:(?:{_EMPHASIS.pattern})[A-Za-z]{{1,30}}){{1,8}})"
    rf"|(?P<entity>{ENTITY.pattern})"
)
_ATTRIBUTE_WORD = re.compile(r"(?<=[\s=\"'])[a-z]{3,}(?![a-z=])")
# A first character that is quick to search for, at which a tag, an entity or emphasis does begin.
_SIGN = re.compile(rf"[<\[&|_~`{_BLANKS}](?<=(?={_TAG}|{ENTITY.pattern}|(?:{_EMPHASIS.pattern})[A-Za-z]).)")


def unseen_markup(text: str, known: frozenset[str]) -> list[Replacement]:
    """Each span, with what a reader sees in its place."""
    return list(_unseen(text, known)) if _SIGN.search(text) else []


def _unseen(text: str, known: frozenset[str]) -> Iterator[Replacement]:
    for found in _UNSEEN.finditer(text):
        if found["entity"]:
            yield *found.span(), html.unescape(found[0])
        elif not found["word"]:
            # Where a platform shows markup as typed, an attribute can hold an offer.
            if known.isdisjoint(_ATTRIBUTE_WORD.findall(found[0].lower())):
                yield *found.span(), ""
        # Otherwise "weed||coke" would become one word.
        elif _EMPHASIS.sub("", found[0]).lower() in known:
            yield from ((*mark.span(), "") for mark in _EMPHASIS.finditer(text, *found.span()))
