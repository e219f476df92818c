"""Finding English terms whose spaces have moved: co ca ine, sugar da ddy, 【w】【e】【e】【d】, passedaway."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ahocorasick_rs import BytesAhoCorasick

from jointedi_core.text.english_words import is_word
from jointedi_core.text.sheet import SEPARATOR, WORDS_ONLY, Sheet, Sighting, spaced

_LETTERS_AND_SPACES = re.compile("[a-z ]+")
_SHORTEST_SPLIT = 4
_SHORTEST_JOINED = 7
_LEET = bytes.maketrans(b"0123456789", b"oizeasgtbg")
_LETTERS_ONLY = SEPARATOR.encode() + WORDS_ONLY[1:].translate(_LEET)
_LAST_CAPITAL = ord("Z")
_PIECE = re.compile(rb"[^ ]+")
# Pieces with up to three signs between them, but no apostrophe or paragraph break. No piece is a number.
_PIECES = re.compile(r"(?:\d?[a-z][a-z\d]*+(?:[^\w'\n]{1,3}|$))+")


class PiecesIndex:
    """Searches a text with its gaps closed, and keeps what begins and ends with a typed word."""

    def __init__(self, forms: Sequence[str]) -> None:
        self._forms = forms
        self._search = BytesAhoCorasick([form.replace(" ", "").encode() for form in forms])

    def spans(self, sheet: Sheet) -> Iterator[tuple[int, str, int, int, list[str]]]:
        """In folded texts: a text's key, a form, its span, and its pieces."""
        # A capital shows where each word began.
        closed = sheet.joined.encode("ascii", "replace").translate(_LETTERS_ONLY).title().replace(b" ", b"")
        bounded = closed + b"Z"
        moved = [
            (index, start, end)
            for index, start, end in self._search.find_matches_as_indexes(closed.lower(), overlapping=True)
            if bounded[start] <= _LAST_CAPITAL
            and bounded[end] <= _LAST_CAPITAL
            and closed[start:end].decode() != self._forms[index].title().replace(" ", "")
        ]
        if moved:
            closed_sheet = Sheet(dict(zip(sheet.texts, closed.decode().split(SEPARATOR), strict=True)))
            for key, own in closed_sheet.by_text(moved).items():
                yield from ((key, *span) for span in self._opened(sheet.texts[key], own))

    def _opened(self, folded: str, moved: list[Sighting]) -> Iterator[tuple[str, int, int, list[str]]]:
        """From spans of the closed text to spans of `folded`."""
        places = [piece.span() for piece in _PIECE.finditer(spaced(folded), 1)]
        borders = list(accumulate((right - left for left, right in places), initial=0))
        for index, start, end in moved:
            form = self._forms[index]
            own = [
                (left - 1, right - 1) for left, right in places[bisect_left(borders, start) : bisect_left(borders, end)]
            ]
            pieces = [folded[left:right] for left, right in own]
            # "he at" and "letdown" are English as they stand.
            is_english = all(map(is_word, set(pieces).difference(form.split())))
            if not is_english and _PIECES.fullmatch(folded, own[0][0], own[-1][1]):
                yield form, own[0][0], own[-1][1], pieces


def can_move_spaces(form: str, *, is_polite: bool) -> bool:
    """No one splits a polite word, but a phrase of any kind may be joined."""
    if not _LETTERS_AND_SPACES.fullmatch(form):
        return False
    letters = len(form.replace(" ", ""))
    return letters >= _SHORTEST_JOINED if " " in form else not is_polite and letters >= _SHORTEST_SPLIT
