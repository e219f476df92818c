"""The one folding step. Terms and posts both pass through it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from jointedi_core.text.alphabets import ornamental_words
from jointedi_core.text.characters import MARKS, fold_characters
from jointedi_core.text.inline_markup import unseen_markup
from jointedi_core.text.joined_words import partings
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.sheet import Sheet
from jointedi_core.text.spelling import restorations
from jointedi_core.text.traced import Replacement, Traced

# Not the punctuation that ends a clause: a term does not reach across that.
_PADDING = r"[ *._~+/\\|·•^=&#丶-]"
# A pattern that begins with a set of characters is searched for far sooner than one that begins by looking behind.
_BETWEEN_HAN = re.compile(rf"{_PADDING}(?<=[{HAN_RANGE}].){_PADDING}{{0,2}}(?=[{HAN_RANGE}])")
_BETWEEN_WORDS = re.compile(r"\s{2,}|[^\S ]|(?<=[a-z0-9])(?:[-_]| ?👏 ?| \*{1,2}|\*{1,2} )(?=[a-z0-9])")
# Most posts hold none, and are spared that search.
_SIGN_OF_A_GAP = re.compile("[-_*👏]")
_CLAUSE_REACH = 200


class Folding:
    """Texts with their disguises undone. Only `known_words` are restored. A text's key is its place in `typed`."""

    def __init__(self, typed: Sequence[str], known_words: frozenset[str] = frozenset()) -> None:
        self._typed = typed
        self._texts = list(typed)
        # Only of the texts that were edited.
        self._traces: dict[int, Traced] = {}
        if known_words:
            for undo in (unseen_markup, ornamental_words, partings):
                self._edit(enumerate(map(undo, self._texts, repeat(known_words))))
        self._texts, still_due = fold_characters(self._texts)
        self._edit(still_due.items())
        if known_words:
            self._edit(restorations(Sheet(dict(enumerate(self._texts))), known_words))
        self._edit(enumerate(map(_gaps_between_words, self._texts)))
        self._han_gaps = list(map(_gaps_between_han, self._texts))
        self._edit(enumerate(self._han_gaps))
        self.sheet = Sheet(dict(enumerate(self._texts)))

    def __getitem__(self, key: int) -> "Folded":
        text = self._texts[key]
        return Folded(self._typed[key], text, self._traces.get(key) or Traced(text), self._han_gaps[key])

    def _edit(self, by_key: Iterable[tuple[int, Sequence[Replacement]]]) -> None:
        for key, replacements in by_key:
            if replacements:
                traced = self._traces.setdefault(key, Traced(""))
                traced.text = self._texts[key]
                self._texts[key] = traced.edit(replacements).text


class Folded:
    """One text of a `Folding`, and the way back to what was typed."""

    __slots__ = ("_closed_gaps", "_traced", "text", "typed")

    def __init__(self, typed: str, text: str, traced: Traced, han_gaps: Sequence[Replacement]) -> None:
        self.typed = typed
        self.text = text
        self._traced = traced
        # Where in `text` each gap between Chinese characters was.
        self._closed_gaps: list[int] = []
        removed = 0
        for start, end, _ in han_gaps:
            self._closed_gaps.append(start - removed)
            removed += end - start

    def clause_round(self, start: int, end: int) -> tuple[int, int]:
        """How far the words beside a span can reach: not across a gap that was typed between them."""
        gaps = self._closed_gaps
        before, after = bisect_right(gaps, start), bisect_left(gaps, end)
        left = max(gaps[before - 1] if before else 0, start - _CLAUSE_REACH)
        return left, min(gaps[after] if after < len(gaps) else len(self.text), end + _CLAUSE_REACH)

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` was typed, with any marks on its last character."""
        start, end = self._traced.source_span(start, end)
        while end < len(self.typed) and unicodedata.category(self.typed[end]) in MARKS:
            end += 1
        return start, end


def _gaps_between_words(text: str) -> Sequence[Replacement]:
    if text.isprintable() and "  " not in text and not _SIGN_OF_A_GAP.search(text):
        return ()
    # A blank line parts two paragraphs, and no phrase spans it.
    return [(*gap.span(), "\n" if gap[0].count("\n") > 1 else " ") for gap in _BETWEEN_WORDS.finditer(text)]


def _gaps_between_han(text: str) -> Sequence[Replacement]:
    return () if text.isascii() else [(*gap.span(), "") for gap in _BETWEEN_HAN.finditer(text)]


# Loading a lexicon folds each term several times.
@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    return Folding([text]).sheet.joined.strip()
