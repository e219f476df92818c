"""Reading the calibration of a model folder in format 1 or 2 as today's. The folder itself is not changed."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from jointedi_core.categories import LANGUAGES
from jointedi_core.models.calibrator import Calibrator, Features, TermUses, Uses, log_odds_of, read_term_uses

_FAMILIAR_FILE = "familiar-terms.txt"


class _Calibration(BaseModel):
    temperature: float = Field(gt=0)
    literal_bias: float
    threshold: float = Field(ge=0, le=1)
    # For an offer or a request, and for a term that the model was not familiar with.
    lower_threshold: float | None = Field(None, ge=0, le=1)
    attack_bias: float | None = None

    def as_calibrator(self) -> Calibrator:
        lower = self.threshold if self.lower_threshold is None else self.lower_threshold
        lift = log_odds_of(self.threshold) - log_odds_of(lower)
        weights = Features(-self.literal_bias, 1 / self.temperature, unseen_term=lift, deal=lift, by_sound=-lift / 2)
        return Calibrator(weights=weights, threshold=self.threshold, attack_offset=self.attack_bias or 0)


def upgraded_calibration(stored: Any) -> Any:
    """One of format 3, which alone has the standard `risk`, is returned as it is."""
    if not isinstance(stored, dict) or "risk" in stored:
        return stored
    old = TypeAdapter(dict[str, dict[str, _Calibration]]).validate_python(stored)
    upgraded = {standard: {key: each.as_calibrator() for key, each in own.items()} for standard, own in old.items()}
    return upgraded | {"risk": {language: Calibrator() for language in LANGUAGES}}


def stored_term_uses(folder: Path) -> TermUses:
    """Format 2 says only which terms the model had seen."""
    if (folder / _FAMILIAR_FILE).exists():
        return dict.fromkeys((folder / _FAMILIAR_FILE).read_text(encoding="utf-8").splitlines(), Uses(1, 1))
    return read_term_uses(folder)
