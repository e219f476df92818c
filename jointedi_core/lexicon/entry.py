"""One sense of one term."""

from dataclasses import dataclass
from typing import Literal

from jointedi_core.categories import Language, Severity

Inflect = Literal["noun", "verb", "any", "no"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of a lexicon. A term with two senses has two, in different categories."""

    term: str
    language: Language
    category: str
    meaning: str
    severity: Severity
    area: str
    # Other spellings. In English, `*` stands for one to three words.
    forms: tuple[str, ...] = ()
    inflect: Inflect = "any"
    # Phrases inside which the term is never this sense.
    allow: tuple[str, ...] = ()
    source: str = ""
    # It has no everyday sense, so it is flagged wherever it is spelt out.
    always: bool = False

    @property
    def is_slur(self) -> bool:
        return self.severity == "coded" and self.area.startswith("hate")
