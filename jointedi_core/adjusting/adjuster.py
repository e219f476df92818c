"""One refit from end to end: the store's verdicts in, an adjustment in service out."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from jointedi_core.adjusting.adjustment import Adjustment, fitted_model
from jointedi_core.adjusting.evidence import Witness, latest_verdicts
from jointedi_core.adjusting.fitting import fit_adjustment
from jointedi_core.adjusting.versions import Adjustments
from jointedi_core.detector import Detector
from jointedi_core.feedback.database import Database
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import Registry

# In log-odds. A new version starts every cache afresh, which a smaller change is not worth.
_WORTH_A_VERSION = 0.25


class Refit(NamedTuple):
    result: Literal["adjusted", "unchanged", "refused", "on hold"]
    fitted: Adjustment
    in_service: str


class Adjuster:
    """`refit` blocks while the model judges the verdicts that it has not seen, and may raise JointEDIError."""

    def __init__(self, database: Database, registry: Registry, lexicon: Callable[[], Lexicon]) -> None:
        self._database = database
        self._registry = registry
        self._lexicon = lexicon
        self._adjustments = Adjustments(registry)
        self._witness: Witness | None = None
        self._fitted_to: object = None

    def is_due(self) -> bool:
        return not self._adjustments.is_on_hold() and self._inputs() != self._fitted_to

    def refit(self) -> Refit:
        inputs, model = self._inputs(), model_in_service(self._registry)
        verdicts = latest_verdicts(self._database)
        fitted = fit_adjustment(model, self._witness_for(model).evidence(verdicts) if verdicts else [])
        serving = self._adjustments.in_service(model)
        wanted = fitted if fitted.passed else _still_borne_out(serving, fitted)
        is_taken = _differ(serving, wanted) and self._adjustments.offer(wanted)
        self._fitted_to = inputs
        version = (wanted if is_taken else serving).version
        if self._adjustments.is_on_hold():
            return Refit("on hold", fitted, version)
        return Refit("refused" if not fitted.passed else "adjusted" if is_taken else "unchanged", fitted, version)

    def _inputs(self) -> object:
        # A verdict that changes gets a new serial, and one that is erased lowers the count.
        verdicts = self._database.query("SELECT count(*), max(serial) FROM verdicts")
        return self._registry.in_service(), self._adjustments.holds_ended(), verdicts

    def _witness_for(self, model: str) -> Witness:
        """A witness's answers hold for one model and one lexicon."""
        lexicon = self._lexicon()
        if not self._witness or self._witness.detector.scorer.version != model:
            self._witness = Witness(Detector(load_scorer(self._registry.folder_of(model)), lexicon))
        elif self._witness.detector.lexicon.version != lexicon.version:
            self._witness = Witness(Detector(self._witness.detector.scorer, lexicon))
        return self._witness


def model_in_service(registry: Registry) -> str:
    """The version of the model whose adjustments count now."""
    return fitted_model(Manifest.read(registry.folder_of(registry.in_service())))


def _still_borne_out(serving: Adjustment, fitted: Adjustment) -> Adjustment:
    """A refusal must not keep an offset whose verdicts have since been undone, erased or outvoted."""
    shifts = {
        term: min(shift, new, key=lambda each: abs(each.offset))
        for term, shift in serving.shifts.items()
        if (new := fitted.shifts.get(term)) and new.offset * shift.offset > 0
    }
    return Adjustment.model_validate(serving.model_dump() | {"shifts": shifts})


def _differ(serving: Adjustment, wanted: Adjustment) -> bool:
    old, new = ({term: shift.offset for term, shift in each.shifts.items()} for each in (serving, wanted))
    return bool(old.keys() - new.keys()) or any(abs(new[term] - old.get(term, 0)) >= _WORTH_A_VERSION for term in new)
