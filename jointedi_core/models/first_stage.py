"""The first stage: a logistic regression that settles plainly everyday uses, so that the network need not read them."""

import re
from collections.abc import Container, Iterable
from itertools import repeat
from operator import add
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from jointedi_core.categories import Language
from jointedi_core.models.calibrator import counted_as
from jointedi_core.scorer import Candidate

FIRST_STAGE_FILE = "first-stage.json"
# The score of every settled use. It is not calibrated: only low enough that no window or teacher is asked.
SETTLED_SCORE = 0.005
# A Latin word, a number, or any other sign by itself.
_PIECE = re.compile(r"[a-z']+|\d+|\S")


def term_key(candidate: Candidate) -> str:
    """The term with its meanings, so that one to which a team has given another meaning is unknown here."""
    return "\t".join((counted_as(candidate), *candidate.meanings))


def clues(candidate: Candidate) -> tuple[list[str], set[str]]:
    """The pieces next to the term, and those anywhere in its sentence. In Chinese, pairs of pieces too."""
    before, after = _PIECE.findall(candidate.before.lower()), _PIECE.findall(candidate.after.lower())
    anywhere = {*before, *after}
    if candidate.language == "zh":
        anywhere.update(map(add, before, before[1:]), map(add, after, after[1:]))
    left, right = f"{before[-1] if before else ''} _", f"_ {after[0] if after else ''}"
    return [left, right, f"{left} {candidate.term.lower()}", f"{candidate.term.lower()} {right}"], anywhere


class LinearJudge(BaseModel):
    """For one language. Words away from the term never weigh less than 0, so padding cannot get a use settled."""

    # By `term_key`. A term that is not here is never settled.
    terms: dict[str, float] = {}
    next_to_it: dict[str, float] = {}
    anywhere: dict[str, float] = {}
    # A use is settled if its log-odds are under this.
    limit: float = 0

    def log_odds(self, candidate: Candidate) -> float:
        """Infinite for a candidate that must go on."""
        if candidate.in_full or (own := self.terms.get(term_key(candidate))) is None:
            return float("inf")
        near, anywhere = clues(candidate)
        # Rounded, since a set's order differs from run to run, and with it the last digits of a sum.
        return round(own + _total(self.next_to_it, near) + _total(self.anywhere, anywhere), 4)


def _total(weights: dict[str, float], clues: Iterable[str]) -> float:
    return sum(map(weights.get, clues, repeat(0)))


class FirstStage(BaseModel):
    """Threads may share one. With no judges it settles nothing."""

    judges: dict[Language, LinearJudge] = {}

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Only `make model` fits one, so a model folder may have none."""
        path = folder / FIRST_STAGE_FILE
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def write(self, folder: Path) -> None:
        (folder / FIRST_STAGE_FILE).write_text(self.model_dump_json(), encoding="utf-8")

    def settles(self, candidate: Candidate) -> bool:
        judge = self.judges.get(candidate.language)
        return judge is not None and judge.log_odds(candidate) < judge.limit

    def sparing(self, keys: Container[str]) -> "FirstStage":
        """One that never settles the terms with those `term_key`s."""
        kept = {
            language: judge.model_copy(update={"terms": {k: own for k, own in judge.terms.items() if k not in keys}})
            for language, judge in self.judges.items()
        }
        return FirstStage(judges=kept)
