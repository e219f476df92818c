"""From a network's log-odds to the probability that is compared with the threshold: a logistic regression."""

import csv
import math
from collections.abc import Mapping, Sequence
from operator import mul
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, field_serializer

from jointedi_core.categories import CATEGORIES, HATE_CATEGORIES
from jointedi_core.intents import DEALS, RISKS, STANCES
from jointedi_core.scorer import Candidate

TERMS_FILE = "term-uses.tsv"
_DEALS = tuple(map(STANCES.index, DEALS))
_HATE = tuple(map(CATEGORIES.index, HATE_CATEGORIES))
_SHORT_SENTENCE = 15
_ATTACK = STANCES.index("attack")


class Uses(NamedTuple):
    """How often a term had each sense, among its labelled matches in real posts."""

    coded: int = 0
    everyday: int = 0
    # Of the everyday uses, those in ordinary posts, where a flag would be false.
    ordinary: int = 0


UNSEEN = Uses()
TermUses = Mapping[str, Uses]


class Features(NamedTuple):
    """What is known of one use of a term, or the weight of each. The default weights change nothing."""

    bias: float = 0
    # The network's log-odds.
    model: float = 1
    # The term's own log-odds, and how common its everyday sense is.
    term: float = 0
    common_term: float = 0
    unseen_term: float = 0
    # It was not in the lexicon when the model was made. The network scores such terms too low.
    new_term: float = 0
    by_sound: float = 0
    # The probability of an offer or a request, and of an attack.
    deal: float = 0
    attack: float = 0
    # The probability that its category is one of hate.
    hate: float = 0


def counted_as(candidate: Candidate) -> str:
    """Its key in TermUses. A match by sound goes by what was typed, since the same innocent words recur."""
    return f"{candidate.typed_as} (by sound)" if candidate.typed_as else candidate.listed_as


def uses_of(candidate: Candidate, term_uses: TermUses) -> Uses | None:
    """None for a new term. The table lists every term of the lexicon that the model was made with."""
    return term_uses.get(counted_as(candidate), UNSEEN if candidate.listed_as in term_uses else None)


def features(
    log_odds: float, candidate: Candidate, uses: Uses | None, categories: Sequence[float], stances: Sequence[float]
) -> Features:
    is_new, uses = uses is None and not candidate.typed_as, uses or UNSEEN
    return Features(
        bias=1,
        model=log_odds,
        term=math.log((uses.coded + 1) / (uses.everyday + 1)),
        common_term=math.log1p(uses.ordinary),
        unseen_term=uses == UNSEEN,
        new_term=is_new,
        by_sound=bool(candidate.typed_as),
        deal=sum(stances[place] for place in _DEALS),
        attack=stances[_ATTACK],
        hate=sum(categories[place] for place in _HATE),
    )


class Calibrator(BaseModel):
    """For one kind of question in one language."""

    weights: Features = Features()
    threshold: float = Field(0.5, ge=0, le=1)
    # Added to the logits of those stances, so that the likeliest intent is right and a risk of 0.5 is worth an alarm.
    attack_offset: float = 0
    risk_offset: float = 0
    # Added to `risk_offset` for each character of a sentence past the first _SHORT_SENTENCE.
    risk_per_character: float = 0

    @field_serializer("weights")
    def _by_name(self, weights: Features) -> dict[str, float]:
        return weights._asdict()

    def stance_offsets(self, candidate: Candidate) -> list[float]:
        risk = self.risk_offset + self.risk_per_character * max(0, len(candidate.term) - _SHORT_SENTENCE)
        return [risk if stance in RISKS else self.attack_offset * (stance == "attack") for stance in STANCES]

    def score(self, known: Features) -> float:
        return round(probability(sum(map(mul, self.weights, known))), 4)


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds_of(share: float) -> float:
    """Finite at 0 and 1 too, which rounding can give."""
    return math.log((share + 5e-5) / (1 - share + 5e-5))


def read_term_uses(folder: Path) -> TermUses:
    with (folder / TERMS_FILE).open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return {term: Uses(*map(int, counts)) for term, *counts in rows}


def write_term_uses(folder: Path, uses: TermUses) -> None:
    with (folder / TERMS_FILE).open("w", encoding="utf-8", newline="") as file:
        rows = ((term, *uses[term]) for term in sorted(uses))
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([("term", *Uses._fields), *rows])
