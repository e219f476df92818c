"""The one folding step. Terms and posts both pass through it."""

import re
import unicodedata
from collections.abc import Container

from jointedi_core.text.characters import MARKS, fold_characters
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.spelling import SUSPECT_WORD, restore
from jointedi_core.text.traced import Traced

# Not the punctuation that ends a clause: a term does not reach across that.
_BETWEEN_HAN = re.compile(rf"(?<=[{HAN_RANGE}])[ *._~+/\\|·•^=丶-]{{1,3}}(?=[{HAN_RANGE}])")
_BETWEEN_WORDS = re.compile(r"\s{2,}|[^\S ]|[-_](?<=[a-z0-9].)(?=[a-z0-9])")


class Folded:
    def __init__(self, typed: str, known_words: Container[str] = ()) -> None:
        self.typed = typed
        traced: Traced = fold_characters(typed)
        if known_words:
            traced = traced.rewrite(SUSPECT_WORD, lambda word: restore(word[0], known_words))
        if not traced.text.isascii():
            traced = traced.rewrite(_BETWEEN_HAN, lambda _: "")
        # A blank line parts two paragraphs, and no phrase spans it.
        self._traced = traced.rewrite(_BETWEEN_WORDS, lambda gap: "\n" if gap[0].count("\n") > 1 else " ")
        self.text = self._traced.text

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` was typed, with any marks on its last character."""
        start, end = self._traced.source_span(start, end)
        while end < len(self.typed) and unicodedata.category(self.typed[end]) in MARKS:
            end += 1
        return start, end


def fold(text: str) -> str:
    return Folded(text).text.strip()
