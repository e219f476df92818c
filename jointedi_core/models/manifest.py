"""manifest.json: what a model folder holds and where it came from."""

import hashlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.errors import JointEDIError
from jointedi_core.models.calibrator import Calibrator
from jointedi_core.models.upgrading import upgraded_calibration
from jointedi_core.scorer import Standard

MANIFEST_FILE = "manifest.json"
STANDARDS: tuple[Standard, ...] = ("stream", "benchmark", "risk")
Architecture = Literal["compact", "ensemble", "seq2seq"]
Calibrators = dict[Standard, dict[Language, Calibrator]]


def _uncalibrated() -> Calibrators:
    return {standard: {language: Calibrator() for language in LANGUAGES} for standard in STANDARDS}


class DataCredit(BaseModel):
    name: str
    rows: int
    labelled_by: str
    licence: str


class Stage(BaseModel):
    name: str
    language: Language
    # A public backbone at its revision, a release's model, or an earlier stage.
    starts_from: str
    learns_from: list[str]
    settings: dict[str, float | int | str | bool]


class Manifest(BaseModel):
    """`read` raises JointEDIError for a folder that is no model. `write` comes last, once the other files are whole."""

    # A compact model has one encoder and no intent in format 1, and cannot judge a sentence for risk before format 3.
    format_version: Literal[1, 2, 3] = 1
    architecture: Architecture | Literal["large"]
    version: str = ""
    parent: str
    # Tokens on each side of the term, or for seq2seq in all.
    window: int = Field(gt=0)
    # Its weights cannot overflow the quick 8-bit product of a processor without VNNI.
    overflow_proof: bool = False
    calibration: Calibrators = Field(default_factory=_uncalibrated)
    scores: dict[str, float] = {}
    training_data: list[DataCredit] = []
    training_settings: dict[str, float | int | str | bool] = {}
    # Of a large model: for each language, the public model that its adapter changes, as `owner/name@revision`.
    backbones: dict[Language, str] = {}
    # Of a model that `make model` made: each stage, and the SHA-256 of each file that it learnt from.
    lineage: list[Stage] = []
    data_hashes: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and "calibration" in stored:
            return stored | {"calibration": upgraded_calibration(stored["calibration"])}
        return stored

    @field_validator("calibration")
    @classmethod
    def _complete(cls, calibration: Calibrators) -> Calibrators:
        if sum(map(len, calibration.values())) != len(STANDARDS) * len(LANGUAGES):
            raise ValueError("it must cover every standard in both languages")
        return calibration

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST_FILE
        fix = "name as the model a folder that this release's `jointedi train` wrote"
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise JointEDIError(f"Cannot read {path} ({error.strerror}); {fix}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "JSON"
            raise JointEDIError(f"{path} is not valid ({place}: {first['msg']}); {fix}.") from None

    def write(self, folder: Path) -> None:
        """Names the model after all that decides its answers, so that no cache outlives a change."""
        digest = hashlib.sha256(self.model_dump_json(include={"window", "calibration"}, exclude_none=True).encode())
        for path in sorted(folder.iterdir()):
            if path.is_file() and path.name != MANIFEST_FILE:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        self.version = f"{self.architecture}-{digest.hexdigest()[:12]}"
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
