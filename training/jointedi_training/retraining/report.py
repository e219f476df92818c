"""What a retraining changed, and why it passed or not. It holds no post."""

import math
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from jointedi_core.limits import RETRAINING_VERDICTS
from jointedi_core.models.registry import MODEL_VERSION, Registry, read_whole, write_whole

_ROUNDED_TO = 50


class Comparison(BaseModel):
    """The model in service and the challenger, on the same rows."""

    rows: int
    right_before: int
    fixed: int
    broken: int

    def __str__(self) -> str:
        after = self.right_before + self.fixed - self.broken
        return f"{self.right_before} → {after} right of {self.rows} ({self.fixed} fixed, {self.broken} broken)"


class Check(BaseModel):
    name: str
    passed: bool
    reason: str
    groups: dict[str, Comparison] = {}
    # For a gain that may be chance: how many times as many verdicts would make it clear, were it to hold.
    settled_by: float | None = None


class Report(BaseModel):
    format_version: Literal[1] = 1
    # The challenger's version, under the name that stored reports give it.
    candidate: str
    parent: str
    finished_at: datetime
    trained_on: int
    held_out: int
    replayed: int
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def __str__(self) -> str:
        lines = [
            f"{self.candidate}, from {self.parent}, {'passed' if self.passed else 'was refused by'} the gate.",
            f"It learnt from {self.trained_on:,} verdicts and {self.replayed:,} replayed sentences; "
            f"{self.held_out:,} verdicts were held out.",
        ]
        for check in self.checks:
            lines.append(f"{'ok' if check.passed else 'FAIL':<6}{check.name}: {check.reason}")
            lines += (f"        {name}: {group}" for name, group in check.groups.items() if group.fixed or group.broken)
        if not self.passed:
            lines.append(f"The model in service stays. {self._what_would_settle_it()}")
        return "\n".join(lines)

    def _what_would_settle_it(self) -> str:
        failed = [check for check in self.checks if not check.passed]
        if not (times := next((check.settled_by for check in failed if check.settled_by), None)):
            return "Nothing here shows that more verdicts of the same kind would help; give some of both senses."
        had = self.trained_on + self.held_out
        needed = (math.floor(had * times / _ROUNDED_TO) + 1) * _ROUNDED_TO
        if needed > RETRAINING_VERDICTS:
            return f"Its gain is too small to show with the {RETRAINING_VERDICTS:,} verdicts that retraining takes."
        others = " It must pass the other checks too." if len(failed) > 1 else ""
        return f"If its gain is real, about {needed:,} verdicts would show that, where there were {had:,}.{others}"

    def write(self, registry: Registry) -> None:
        write_whole(_path(registry, self.candidate), self)

    @classmethod
    def read(cls, registry: Registry, version: str) -> Self | None:
        return read_whole(cls, _path(registry, version), "delete it") if MODEL_VERSION.fullmatch(version) else None


def _path(registry: Registry, version: str) -> Path:
    return registry.folder / "reports" / f"{version}.json"
