"""The part of a text that a model is shown round a term."""

import html
import re
from typing import NamedTuple

from jointedi_core.categories import Language
from jointedi_core.scorer import Candidate
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN, HAN_RANGE, HANDLE, LINK
from jointedi_core.text.sentences import reach_round, sentence_bounds

# In UTF-8 bytes, so that English and Chinese get about as many tokens each.
_REACH = 160
_SHOUTED = re.compile(r"[A-Z][A-Z](?:[A-Z]+|(?= [A-Z]{2}))")
# A sign or "@user", three times or more.
_REPEATED = re.compile(r"([^\w\s](?:(?<=@)user)? ?)\1\1+")
# A word or a character, five times or more.
_PADDING = re.compile(rf"(\b[a-z]{{1,10}}+ |[{HAN_RANGE}])\1\1\1\1+")
_STOPS = " .。,，\n"
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_PLAIN_WORD = re.compile("[A-Z]?[a-z]+")
_SPACES = re.compile(r"\s+")


def context_bounds(text: str, start: int, end: int) -> tuple[int, int]:
    """The window: the span's sentence and its neighbours, as far as they are near."""
    return reach_round(text, start, end, _REACH)


def may_go_on(after: str) -> bool:
    """Whether a window with this much after its span may have been cut. A cut also drops a part of a word."""
    return len(after.encode()) >= _REACH - 25


def language_of(text: str) -> Language:
    return "zh" if HAN.search(text) else "en"


class Question(NamedTuple):
    """What is asked about `text[start:end]`. It can be put with more or less of the text. See Candidate."""

    text: str
    start: int
    end: int
    meanings: tuple[str, ...] = ()
    # Replaces a term that was typed in disguise.
    restored: str = ""
    typed_as: str = ""
    listed_as: str = ""
    asks_risk: bool = False
    area: str = ""
    severity: str = ""
    in_full: bool = False

    def in_sentence(self) -> Candidate:
        """Without a closing full stop, which must not change the answer."""
        if self.asks_risk:
            end = self.start + (len(self.text[self.start : self.end].rstrip(_STOPS)) or self.end - self.start)
            return self._replace(end=end)._within(self.start, end)
        return self._within(*sentence_bounds(self.text, self.start, self.end))

    def in_window(self) -> Candidate:
        """A question of risk is about one sentence, and gets no neighbours."""
        if self.asks_risk:
            return self.in_sentence()
        return self._within(*context_bounds(self.text, self.start, self.end))

    def _within(self, left: int, right: int) -> Candidate:
        term = self.restored or self.text[self.start : self.end]
        return Candidate(
            before=_tidy(self.text[left : self.start]).lstrip(),
            term=_tidy(term),
            after=_tidy(self.text[self.end : right]).rstrip(_STOPS),
            language=language_round("" if self.asks_risk else term, self.text[left:right]),
            meanings=self.meanings,
            typed_as=self.typed_as,
            listed_as=self.listed_as,
            asks_risk=self.asks_risk,
            area=self.area,
            severity=self.severity,
            in_full=self.in_full,
        )


def candidate_at(text: str, start: int, end: int, meaning: str = "", *other_meanings: str) -> Candidate:
    """The question about `text[start:end]`, with the window round it."""
    return Question(text, start, end, (meaning, *other_meanings) if meaning else ()).in_window()


def language_round(term: str, window: str) -> Language:
    """A stray Chinese character must not send an English post to the Chinese encoder."""
    if HAN.search(term):
        return "zh"
    characters = 0 if window.isascii() else len(HAN.findall(window))
    return "zh" if characters and characters > len(_LATIN_WORD.findall(window)) / 2 else "en"


def _tidy(text: str) -> str:
    """Drops what costs tokens, or defeats the cache, and says nothing of a term's sense."""
    if not text or _PLAIN_WORD.fullmatch(text):
        return text
    text = HANDLE.sub("@user", LINK.sub("http", legible(html.unescape(text))))
    if not text.isprintable() or "  " in text:
        text = _SPACES.sub(" ", text)
    text = _PADDING.sub(lambda padding: padding[1] * 2, _REPEATED.sub(lambda repeated: repeated[1], text))
    return _SHOUTED.sub(lambda shouted: shouted[0].lower(), text)
