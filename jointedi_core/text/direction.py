"""Text that is stored backwards behind U+202E, and that a reader sees the right way round."""

import re
from bisect import bisect_right

# An override lasts until U+202C, another direction's embedding or override, or the end of the paragraph (UAX #9).
_OVERRIDDEN = re.compile("(?<=\u202e)[^\u202a-\u202e\n\r\x85\u2029]+")


def as_shown(stored: str) -> str:
    """In the order in which it is read. It is as long as the stored text."""
    return _OVERRIDDEN.sub(lambda run: run[0][::-1], stored) if "\u202e" in stored else stored


class Shown:
    """A text `as_shown`, and the way back to the stored one."""

    __slots__ = ("_runs", "text")

    def __init__(self, stored: str) -> None:
        self._runs = [run.span() for run in _OVERRIDDEN.finditer(stored)] if "\u202e" in stored else []
        self.text = as_shown(stored)

    def stored_span(self, start: int, end: int) -> tuple[int, int]:
        """The shortest span of the stored text that holds all of `text[start:end]`."""
        if not self._runs:
            return start, end
        places = list(map(self._stored_place, range(start, end)))
        return min(places), max(places) + 1

    def _stored_place(self, place: int) -> int:
        left, right = self._runs[bisect_right(self._runs, (place + 1,)) - 1]
        return left + right - 1 - place if left <= place < right else place
