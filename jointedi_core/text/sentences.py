"""Where the sentence round a span begins and ends. Lengths are in UTF-8 bytes, which treats both languages alike."""

import re
from typing import NamedTuple

from jointedi_core.text.patterns import HAN_RANGE


class Limits(NamedTuple):
    # A sentence up to this long is taken whole. A longer one is mostly several, joined by commas or by nothing.
    longest_whole: int = 120
    # Of a longer one, the most that is taken on each side of the span.
    reach: int = 60
    # Its clauses are added until there is this much beside the span.
    enough: int = 36


_USUAL = Limits()
# Each begins with a set of characters, which is searched for far sooner than a choice, and then looks back at it.
_SENTENCE_END = re.compile(
    r"[!?。！？｡\n】/.]"
    r"""(?:(?<![/.])|(?<=/)/(?=@)|(?<=\.)(?<!\..)(?<!\b[A-Za-z].)(?<!\b(?:Mr|Dr|St|vs).)(?=["')”’]?(?:\s|$)))"""
    r"""[!?。！？"')”’」\s]*"""
)
_CLAUSE_END = re.compile(
    rf"[,;，；…~～|.\s](?:(?<![.\s])|(?<=\.)\.+|(?<= )[-–—] |(?<=[{HAN_RANGE}\]]\s))[,;，；…~～.\s]*"
)
_EAST_ASIAN = re.compile(rf"[ ,]*[{HAN_RANGE}\u3040-\u30ff]{{2,}}[ ,，]*")
_NOT_CHINESE = re.compile(
    rf"[ ,]*(?:[A-Za-zÀ-ÿ]+(?:[ ,]+[A-Za-zÀ-ÿ]+)+|[{HAN_RANGE}]{{0,2}}[\u3040-\u30ff]{{2,}})[ ,]*"
)
_CUT_WORD_AT_START = re.compile(r"^[A-Za-z]{1,20}\b\s*")
# For a reversed text, so that it is tried in one place only.
_CUT_WORD_AT_END = re.compile(r"\n?([A-Za-z]{1,20}\b\s*)")


def reach_round(text: str, start: int, end: int, reach: int) -> tuple[int, int]:
    """At most `reach` bytes on each side of the span, with no word cut in two."""
    before = text[max(0, start - reach) : start].encode()[-reach:].decode(errors="ignore")
    after = text[end : end + reach].encode()[:reach].decode(errors="ignore")
    if len(before) < start:
        before = _CUT_WORD_AT_START.sub("", before)
    if end + len(after) < len(text) and (last := _CUT_WORD_AT_END.match(after[::-1])):
        return start - len(before), end + len(after) - len(last[1])
    return start - len(before), end + len(after)


def sentence_bounds(text: str, start: int, end: int, limits: Limits = _USUAL) -> tuple[int, int]:
    """The span's own sentence, without the spaces round it. Its cost does not depend on the text's length."""
    left, right = max(0, start - limits.longest_whole), min(len(text), end + limits.longest_whole)
    for stop in _SENTENCE_END.finditer(text, left, start):
        left = stop.end()
    if stop_after := _SENTENCE_END.search(text, end, right):
        right = stop_after.end()
    if len(text[left:right].rstrip().encode()) > limits.longest_whole:
        near_left, near_right = reach_round(text, start, end, limits.reach)
        left, right = _clauses_round(text, start, end, max(left, near_left), min(right, near_right), limits.enough)
    return start - len(text[left:start].lstrip()), end + len(text[end:right].rstrip())


def in_own_script(text: str, start: int, end: int, bounds: tuple[int, int]) -> tuple[int, int]:
    """The part of `bounds` round the span that holds no stretch of another script. Each encoder reads only its own."""
    left, right = bounds
    other = _EAST_ASIAN if text[start:end].isascii() else _NOT_CHINESE
    for stretch in other.finditer(text, left, start):
        left = stretch.end()
    if stretch_after := other.search(text, end, right):
        right = stretch_after.start()
    return left, right


def _clauses_round(text: str, start: int, end: int, left: int, right: int, enough: int) -> tuple[int, int]:
    """The span's clause, and as many whole clauses on its shorter side as make it long enough to judge."""
    lefts = [left, *(stop.end() for stop in _CLAUSE_END.finditer(text, left, start))]
    rights = [right, *reversed([stop.start() for stop in _CLAUSE_END.finditer(text, end, right)])]
    while len(lefts) > 1 or len(rights) > 1:
        before, after = len(text[lefts[-1] : start].encode()), len(text[end : rights[-1]].encode())
        if before + after >= enough:
            break
        (lefts if len(rights) == 1 or (len(lefts) > 1 and before <= after) else rights).pop()
    return lefts[-1], rights[-1]
