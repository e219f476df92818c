"""The adjustments that have been in service, and whether a person has put them on hold."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from jointedi_core.adjusting.adjustment import JOINER, Adjustment
from jointedi_core.errors import JointEDIError
from jointedi_core.models.registry import MODEL_VERSION, Registry, read_whole, write_whole

_VERSION = re.compile(rf"({MODEL_VERSION.pattern}){re.escape(JOINER)}[0-9a-f]{{8}}")
# The latest few are kept, and the last of each of the latest days.
_LATEST_KEPT, _DAYS_KEPT = 5, 14
_REMEDY = "delete its folder to fit anew"


def model_of(name: str) -> str:
    """The model's part of an adjusted version. Any other name is left as it is."""
    return match[1] if (match := _VERSION.fullmatch(name)) else name


class Step(BaseModel):
    # With no offsets, it is the model's own version.
    version: str
    at: AwareDatetime


class _Service(BaseModel):
    format_version: Literal[1] = 1
    # Oldest first. Each model's last is in service whenever that model is.
    steps: list[Step] = []
    on_hold: bool = False
    holds_ended: int = 0

    def current(self, model: str) -> str:
        return next((step.version for step in reversed(self.steps) if model_of(step.version) == model), model)


class Adjustments:
    """A small file for each version, and one that lists them. Each is replaced whole."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._folder = registry.folder / "adjustments"
        self._service_file = self._folder / "service.json"

    def steps(self) -> list[Step]:
        return self._service().steps

    def is_on_hold(self) -> bool:
        return self._service().on_hold

    def holds_ended(self) -> int:
        """It tells a caller who looks only now and then of a hold that began and ended meanwhile."""
        return self._service().holds_ended

    def in_service(self, model: str) -> Adjustment:
        version = self._service().current(model)
        return Adjustment(model=model) if version == model else self.read(version)

    def read(self, version: str) -> Adjustment:
        """Only the part after the `+` counts, so the version in a flag of the large model finds it too."""
        if _VERSION.fullmatch(version) and (adjustment := read_whole(Adjustment, self._path(version), _REMEDY)):
            return adjustment
        raise JointEDIError(f"{self._folder} has no adjustment {version}; see `jointedi models list`.")

    def offer(self, adjustment: Adjustment) -> bool:
        """Puts it into service, unless adjustments are on hold."""
        with self._registry.changing():
            if is_taken := not self.is_on_hold():
                self._put(adjustment, on_hold=False)
        return is_taken

    def hold_at(self, adjustment: Adjustment) -> None:
        with self._registry.changing():
            self._put(adjustment, on_hold=True)

    def roll_back(self, model: str) -> str:
        """Undoes the model's last step and holds, since the same verdicts would bring it back."""
        with self._registry.changing():
            service = self._service()
            if own := [step for step in service.steps if model_of(step.version) == model]:
                service.steps.remove(own[-1])
            service.on_hold = True
            self._write(service)
        return service.current(model)

    def resume(self) -> None:
        with self._registry.changing():
            service = self._service()
            self._write(_Service(steps=service.steps, holds_ended=service.holds_ended + service.on_hold))

    def _put(self, adjustment: Adjustment, *, on_hold: bool) -> None:
        service = self._service()
        if adjustment.shifts:
            write_whole(self._path(adjustment.version), adjustment)
        if adjustment.version != service.current(adjustment.model):
            service.steps.append(Step(version=adjustment.version, at=datetime.now(UTC)))
        service.steps, service.on_hold = _thinned(service.steps), on_hold
        self._write(service)
        kept = {self._path(step.version) for step in service.steps}
        for path in set(self._folder.glob("offsets-*.json")) - kept:
            path.unlink()

    def _path(self, version: str) -> Path:
        return self._folder / f"offsets-{version.rpartition(JOINER)[2]}.json"

    def _service(self) -> _Service:
        return read_whole(_Service, self._service_file, _REMEDY) or _Service()

    def _write(self, service: _Service) -> None:
        write_whole(self._service_file, service)


def _thinned(steps: list[Step]) -> list[Step]:
    """A model that keeps any step keeps its last, or an earlier one would come back into service with it."""
    last_of_each_day = list({step.at.date(): step for step in steps}.values())
    last_of_each_model = {model_of(step.version): step for step in steps}
    kept = last_of_each_day[-_DAYS_KEPT:] + steps[-_LATEST_KEPT:]
    kept += [last_of_each_model[model_of(step.version)] for step in kept]
    return [step for step in steps if step in kept]
