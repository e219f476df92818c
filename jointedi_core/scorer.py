"""The central abstraction: candidates in, judgements out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from jointedi_core.categories import CATEGORIES, LITERAL, Language
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.intents import INTENTS, STANCES, Intent, intent_of, likeliest

# The stream asks about a meaning, the benchmark gives none, and `risk` is about a sentence. Each has its calibrator.
Standard = Literal["stream", "benchmark", "risk"]
# The `listed_as` of a made-up candidate that tests a model. No shortcut may answer it in a network's place.
A_CHECK = "(a check)"
_INTENT_OF_EACH_STANCE = tuple(map(intent_of, STANCES))


@dataclass(frozen=True, slots=True)
class Candidate:
    """Everything that a model sees of one use of one term."""

    before: str
    term: str
    after: str
    language: Language
    # With none, the question is whether the term has any coded sense here.
    meanings: tuple[str, ...] = ()
    # What stood in the post, where `term` was restored from its sound or from an emoji.
    typed_as: str = ""
    # The term as the lexicon lists it, if it does.
    listed_as: str = ""
    # `term` is a whole sentence, and only the stances are asked for.
    asks_risk: bool = False
    # Of the term's first entry in the lexicon. But if any of its entries has an area of risk, `area` is that.
    area: str = ""
    severity: str = ""
    # The first stage may not settle it: its intent is needed whatever its score, or a person may be at risk.
    in_full: bool = False

    def unlisted(self) -> "Candidate":
        """Only what a network reads: nothing that the lexicon says of the term."""
        return Candidate(self.before, self.term, self.after, self.language, (), self.typed_as, "", self.asks_risk)

    @property
    def standard(self) -> Standard:
        return "risk" if self.asks_risk else "stream" if self.meanings else "benchmark"


@dataclass(frozen=True, slots=True)
class Judgement:
    """A model's answer about one candidate. Every number is a probability."""

    # That the term has each of the candidate's meanings here. With no meanings, one: that it is coded at all.
    senses: tuple[float, ...]
    # Were the term coded, of each of CATEGORIES.
    categories: tuple[float, ...]
    # Of each of STANCES; those left off the end count as 0. Empty from a model that does not tell intent.
    stances: tuple[float, ...]
    # The model's default for this language and standard.
    threshold: float
    model_version: str

    @property
    def score(self) -> float:
        """The probability that the term is a euphemism here."""
        return max(self.senses)

    @property
    def euphemistic(self) -> bool:
        return self.score >= self.threshold

    @property
    def category(self) -> str:
        """The likeliest category, were the term a euphemism."""
        return max(CATEGORIES, key=self.probability_of)

    @property
    def label(self) -> str:
        return self.category if self.euphemistic else LITERAL

    @property
    def risk(self) -> float:
        """The probability that the text shows a person at risk."""
        return sum(self.stances[len(INTENTS) :])

    @property
    def intents(self) -> dict[Intent, float]:
        intents: dict[Intent, float] = {}
        for intent, probability in zip(_INTENT_OF_EACH_STANCE, self.stances, strict=False):
            intents[intent] = intents.get(intent, 0) + probability
        return intents

    @property
    def intent(self) -> Intent | None:
        return likeliest(self.intents)

    def probability_of(self, category: str) -> float:
        """0 for a team's own category, which the model knows only through its meanings."""
        return self.categories[CATEGORIES.index(category)] if category in CATEGORIES else 0.0


class Scorer(Protocol):
    """A model, a worker's client or a cache. Threads may share one. All pass one suite of tests."""

    @property
    def version(self) -> str:
        """The model that would answer now."""

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        """One judgement per candidate, in order, whatever else is in the batch.

        Blocks. Raises ScorerUnavailable where trying again may help.
        """


def check_model(scorer: Scorer) -> str:
    """Returns the version that answered. Raises ScorerUnavailable for a model that fails on anything."""
    # Unique, so that no cache can answer for the model.
    harmless = Candidate("a ", "test", f" {os.urandom(4).hex()}", "en", ("a check",), listed_as=A_CHECK)
    try:
        return scorer.score([harmless])[0].model_version
    except JointEDIError:
        raise
    except Exception as crash:
        raise ScorerUnavailable(f"The model fails on any input ({type(crash).__name__}); restart it.") from None
