"""What verdicts have changed in a model's scores, and the Scorer that applies it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import orjson
from pydantic import BaseModel, ConfigDict, FiniteFloat

from jointedi_core.intents import RISK_AREAS, THRESHOLD_AT_RISK
from jointedi_core.models.calibrator import log_odds_of, probability
from jointedi_core.models.local import LocalScorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate, Judgement

# Far under the 0.5 that raises an alarm, since a sentence's neighbours may yet add to its risk.
_ANY_SIGN_OF_RISK = 0.01
# Between a model's version and its adjustment's.
JOINER = "+"
_POLITE_TERMS = "all polite terms"


class Shift(BaseModel):
    """Of one term, or one kind of term: what is added to its log-odds, and the verdicts behind that."""

    offset: FiniteFloat
    coded: int
    everyday: int


class Adjustment(BaseModel):
    """It holds no post. Its version depends on the model and the offsets alone."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    # The version of the model whose scores it was fitted to.
    model: str
    # By the names of `subjects_of`.
    shifts: dict[str, Shift] = {}
    verdicts: int = 0
    # Reviewers whose verdicts were left out.
    doubted: list[str] = []
    # The share by which it lowers the log loss on verdicts that it was not fitted to.
    gain: float = 0

    @cached_property
    def digest(self) -> str:
        offsets = sorted((term, shift.offset) for term, shift in self.shifts.items())
        return hashlib.sha256(orjson.dumps([self.model, offsets])).hexdigest()[:8]

    @property
    def version(self) -> str:
        return self.version_on(self.model)

    def version_on(self, model: str) -> str:
        return f"{model}{JOINER}{self.digest}" if self.shifts else model

    @property
    def passed(self) -> bool:
        """The gate."""
        return self.gain >= 0

    def shifts_for(self, candidate: Candidate, judgement: Judgement) -> dict[str, Shift]:
        """Those that apply to this use, and add up. None does if their sum would lower a use with a sign of risk."""
        names = subjects_of(candidate) if is_adjustable(candidate, judgement) else ()
        shifts = {name: self.shifts[name] for name in names if name in self.shifts}
        return {} if judgement.risk >= _ANY_SIGN_OF_RISK and total_offset(shifts) < 0 else shifts

    def offset_for(self, candidate: Candidate, judgement: Judgement) -> float:
        return total_offset(self.shifts_for(candidate, judgement))

    def raises_term_of(self, candidate: Candidate) -> bool:
        shift = self.shifts.get(subjects_of(candidate).term)
        return shift is not None and shift.offset > 0


class Subjects(NamedTuple):
    """What a verdict on one use teaches about. A kind is empty where the term is of none."""

    term: str
    area: str = ""
    polite: str = ""


def subjects_of(candidate: Candidate) -> Subjects:
    """A match by sound has a subject of its own and no kind: it says nothing of how the term itself is used."""
    if candidate.typed_as:
        return Subjects(f"{candidate.listed_as} (by sound)")
    area = candidate.area and f"all {candidate.severity} terms of {candidate.area}"
    return Subjects(candidate.listed_as, area, _POLITE_TERMS if candidate.severity == "polite" else "")


def is_adjustable(candidate: Candidate, judgement: Judgement) -> bool:
    return candidate.standard == "stream" and candidate.area not in RISK_AREAS and judgement.risk < THRESHOLD_AT_RISK


def total_offset(shifts: Mapping[str, Shift]) -> float:
    return sum(shift.offset for shift in shifts.values())


def fitted_model(manifest: Manifest) -> str:
    """The version that adjustments are fitted to. The large model uses its student's, which is far cheaper."""
    return manifest.parent if manifest.architecture == "large" else manifest.version


def shifted(score: float, offset: float) -> float:
    return round(probability(log_odds_of(score) + offset), 4)


class AdjustedScorer(LocalScorer):
    """It shares the model's weights, so a new adjustment costs no loading."""

    def __init__(self, model: LocalScorer, adjustment: Adjustment) -> None:
        super().__init__(model.manifest)
        self._model = model
        self._adjustment = adjustment
        self._version = adjustment.version_on(model.version)

    @property
    def version(self) -> str:
        return self._version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        # Verdicts say that a raised term is coded more often here, so the first stage may not settle it.
        raised = self._adjustment.raises_term_of
        asked = [replace(each, in_full=True) if raised(each) else each for each in candidates]
        return list(map(self._adjusted, candidates, self._model.score(asked)))

    def _adjusted(self, candidate: Candidate, judgement: Judgement) -> Judgement:
        senses = judgement.senses
        if offset := self._adjustment.offset_for(candidate, judgement):
            senses = tuple(shifted(sense, offset) for sense in senses)
        return replace(judgement, senses=senses, model_version=self._version)


def adjusted(model: LocalScorer, adjustment: Adjustment | None) -> LocalScorer:
    return AdjustedScorer(model, adjustment) if adjustment and adjustment.shifts else model
