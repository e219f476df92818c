"""Rewriting a text while remembering where each part came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple, Self

# A span, and its new text.
Replacement = tuple[int, int, str]


class _Edit(NamedTuple):
    start: int
    end: int
    source_start: int
    source_end: int


_START = attrgetter("start")


class Traced:
    """Each method changes it in place, and returns it."""

    __slots__ = ("_passes", "text")

    def __init__(self, text: str) -> None:
        # It may be set to a text that corresponds to the present one character by character.
        self.text = text
        # One list per rewrite. Between edits, characters correspond one to one.
        self._passes: list[list[_Edit]] = []

    def rewrite(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> Self:
        return self.edit([(*found.span(), replace(found)) for found in pattern.finditer(self.text)])

    def edit(self, replacements: Sequence[Replacement]) -> Self:
        """They come in order and do not overlap."""
        edits: list[_Edit] = []
        parts: list[str] = []
        copied = growth = 0
        for start, end, replacement in replacements:
            parts += (self.text[copied:start], replacement)
            if len(replacement) != end - start:
                edits.append(_Edit(start + growth, start + growth + len(replacement), start, end))
            copied, growth = end, growth + len(replacement) - (end - start)
        self.text = "".join(parts) + self.text[copied:]
        if edits:
            self._passes.append(edits)
        return self

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The shortest span of the first text that gave rise to `text[start:end]`."""
        for edits in reversed(self._passes):
            start, end = _source_of(start, edits)[0], _source_of(end - 1, edits)[1]
        return start, end


def _source_of(position: int, edits: list[_Edit]) -> tuple[int, int]:
    index = bisect_right(edits, position, key=_START)
    if index:
        edit = edits[index - 1]
        if position < edit.end:
            return edit.source_start, edit.source_end
        position += edit.source_end - edit.end
    return position, position + 1
