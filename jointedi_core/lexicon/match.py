"""A term found in a text."""

from typing import NamedTuple

from jointedi_core.context import Question
from jointedi_core.intents import NO_TERM, RISK_AREAS, SELF_HARM
from jointedi_core.lexicon.entry import Entry
from jointedi_core.text.characters import legible

# Stands in for the entry of a sentence that may show a person at risk, since that needs no term.
PERSON_AT_RISK = Entry(NO_TERM, "en", "death", "a person may be at risk", "coded", SELF_HARM)


class Hit(NamedTuple):
    """A possible match, in the folded text."""

    start: int
    end: int
    entries: tuple[Entry, ...]
    # The term that the span sounds like, if that is how it was found.
    heard: str = ""
    # The words that stand inside a phrase. They may hold a term of their own.
    gap: tuple[int, int] | None = None
    # The usual form, where the span has its spaces elsewhere or a letter changed.
    usually: str = ""


# With the key of its text in a sheet.
KeyedHit = tuple[int, Hit]


class Match(NamedTuple):
    """A span of a text as typed, and the entries that it may stand for."""

    # In code points of the text as typed, end exclusive.
    start: int
    end: int
    # The term's senses. The model chooses among them.
    entries: tuple[Entry, ...]
    # The term's usual spelling, if it was typed in disguise.
    restored: str = ""
    by_sound: bool = False
    # Why the model is not asked about it, if it is not.
    set_aside: str = ""
    # The code of the language round it, where that is the reason.
    other_language: str = ""

    @property
    def is_sentence(self) -> bool:
        return self.entries[0] is PERSON_AT_RISK

    def overlaps(self, other: "Match") -> bool:
        return self.start < other.end and other.start < self.end

    def question(self, text: str) -> Question:
        if self.is_sentence:
            return Question(text, self.start, self.end, asks_risk=True)
        meanings = tuple(entry.meaning for entry in self.entries)
        typed_as = " ".join(legible(text[self.start : self.end]).split()) if self.by_sound else ""
        first = self.entries[0]
        area = next((entry.area for entry in self.entries if entry.area in RISK_AREAS), first.area)
        in_full = area in RISK_AREAS or any(entry.always for entry in self.entries)
        return Question(
            text,
            self.start,
            self.end,
            meanings,
            self.restored,
            typed_as,
            listed_as=first.term,
            area=area,
            severity=first.severity,
            in_full=in_full,
        )
