"""The one folding step. Terms and posts both pass through it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

from jointedi_core.text.alphabets import ornamental_words
from jointedi_core.text.characters import MARKS, fold_characters
from jointedi_core.text.inline_markup import unseen_markup
from jointedi_core.text.joined_words import partings
from jointedi_core.text.patterns import HAN_RANGE, OTHER_SPACES
from jointedi_core.text.sheet import Sheet
from jointedi_core.text.spelling import restorations
from jointedi_core.text.traced import Replacement, Traced

# Not the punctuation that ends a clause: a term does not reach across that.
_PADDING = r"[ *._~+/\\|·•^=&#丶-]"
# A pattern that begins with a set of characters is searched for far sooner than one that begins by looking behind.
_BETWEEN_HAN = re.compile(rf"{_PADDING}(?<=[{HAN_RANGE}].){_PADDING}{{0,2}}(?=[{HAN_RANGE}])")
_BETWEEN_WORDS = re.compile(r"\s{2,}|[^\S ]|(?<=[a-z0-9])(?:[-_]| ?👏 ?| \*{1,2}|\*{1,2} )(?=[a-z0-9])")
# Most posts hold none, and are spared that search.
_SIGN_OF_A_GAP = re.compile(f"[-_*👏{OTHER_SPACES}]")
_CLAUSE_REACH = 200


class Folding:
    """Texts with their disguises undone. Only `known_words` are restored. A text's key is its place in `typed`."""

    def __init__(self, typed: Sequence[str], known_words: frozenset[str] = frozenset()) -> None:
        self._typed = typed
        self._texts = texts = dict(enumerate(typed))
        # Only of the texts that were edited.
        self._traces: dict[int, Traced] = {}
        if known_words:
            for undo in (unseen_markup, ornamental_words, partings):
                for key, text in texts.items():
                    if replacements := undo(text, known_words):
                        self._edit(key, replacements)
        for key, replacements in fold_characters(texts).items():
            self._edit(key, replacements)
        if known_words:
            for key, replacements in restorations(Sheet(texts), known_words):
                self._edit(key, replacements)
        self._han_gaps: dict[int, list[Replacement]] = {}
        for key, text in texts.items():
            if "  " in text or _SIGN_OF_A_GAP.search(text):
                # A blank line parts two paragraphs, and no phrase spans it.
                gaps = _BETWEEN_WORDS.finditer(text)
                self._edit(key, [(*gap.span(), "\n" if gap[0].count("\n") > 1 else " ") for gap in gaps])
        for key, text in texts.items():
            if not text.isascii() and _BETWEEN_HAN.search(text):
                self._han_gaps[key] = [(*gap.span(), "") for gap in _BETWEEN_HAN.finditer(text)]
                self._edit(key, self._han_gaps[key])
        self.sheet = Sheet(texts)

    def __getitem__(self, key: int) -> "Folded":
        text = self._texts[key]
        return Folded(self._typed[key], text, self._traces.get(key), self._han_gaps.get(key, ()))

    def _edit(self, key: int, replacements: Sequence[Replacement]) -> None:
        traced = self._traces.setdefault(key, Traced(""))
        traced.text = self._texts[key]
        self._texts[key] = traced.edit(replacements).text


class Folded:
    """One text of a `Folding`, and the way back to what was typed."""

    __slots__ = ("_closed_gaps", "_traced", "text", "typed")

    def __init__(self, typed: str, text: str, traced: Traced | None, han_gaps: Sequence[Replacement]) -> None:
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
        if self._traced:
            start, end = self._traced.source_span(start, end)
        while end < len(self.typed) and unicodedata.category(self.typed[end]) in MARKS:
            end += 1
        return start, end


# Loading a lexicon folds each term several times.
@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    return Folding([text]).sheet.joined.strip()
