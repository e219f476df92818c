"""The one folding step. Terms and posts both pass through it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate

from jointedi_core.text.alphabets import ornamental_words
from jointedi_core.text.characters import MARKS, fold_characters
from jointedi_core.text.inline_markup import unseen_markup
from jointedi_core.text.joined_words import partings
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.spelling import restorations
from jointedi_core.text.traced import Traced

# Not the punctuation that ends a clause: a term does not reach across that.
_PADDING = r"[ *._~+/\\|·•^=&#丶-]"
# A pattern that begins with a set of characters is searched for far sooner than one that begins by looking behind.
_BETWEEN_HAN = re.compile(rf"{_PADDING}(?<=[{HAN_RANGE}].){_PADDING}{{0,2}}(?=[{HAN_RANGE}])")
_BETWEEN_WORDS = re.compile(r"\s{2,}|[^\S ]|(?<=[a-z0-9])(?:[-_]| ?👏 ?| \*{1,2}|\*{1,2} )(?=[a-z0-9])")
# Most posts hold none, and are spared that search.
_SIGN_OF_A_GAP = re.compile("[-_*👏]")
_CLAUSE_REACH = 200


class Folded:
    """A text with its disguises undone, and the way back to what was typed. Only `known_words` are restored."""

    def __init__(self, typed: str, known_words: frozenset[str] = frozenset()) -> None:
        self.typed = typed
        traced = Traced(typed)
        if known_words:
            for undo in (unseen_markup, ornamental_words, partings):
                if edits := undo(traced.text, known_words):
                    traced.edit(edits)
        fold_characters(traced)
        if known_words:
            traced.edit(restorations(traced.text, known_words))
        if not traced.text.isprintable() or "  " in traced.text or _SIGN_OF_A_GAP.search(traced.text):
            # A blank line parts two paragraphs, and no phrase spans it.
            traced.rewrite(_BETWEEN_WORDS, lambda gap: "\n" if gap[0].count("\n") > 1 else " ")
        self._closed_gaps = []
        if not traced.text.isascii() and (gaps := [gap.span() for gap in _BETWEEN_HAN.finditer(traced.text)]):
            removed = accumulate(end - start for start, end in gaps)
            self._closed_gaps = [end - total for (_, end), total in zip(gaps, removed, strict=True)]
            traced.edit([(start, end, "") for start, end in gaps])
        self._traced = traced
        self.text = traced.text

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


# Loading a lexicon folds each term several times.
@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    return Folded(text).text.strip()
