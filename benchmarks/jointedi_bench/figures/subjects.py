"""What is measured, and where its figures are kept."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from jointedi_bench.figures.word_list import word_list
from jointedi_core.detector import Detector
from jointedi_core.models.loading import load_scorer
from jointedi_training.evaluation.section import SectionName

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "docs" / "figures"

Figures = dict[str, Any]
# By the name of each file in FOLDER.
Measured = dict[str, Figures]


class Subject(NamedTuple):
    title: str
    load: Callable[[], Detector]
    # With none, all that `jointedi eval` gives by default.
    sections: tuple[SectionName, ...] = ()


_SHARED: tuple[SectionName, ...] = ("checks", "risk", "stream", "dialect", "identity")
# These stand side by side in the docs, and are timed.
COMPARED = {
    "default": Subject("default model", lambda: Detector(load_scorer())),
    "large": Subject("large model", lambda: Detector(load_scorer("large")), (*_SHARED, "equal-cost")),
    "word-list": Subject("word list", word_list, _SHARED),
}
SUBJECTS = COMPARED | {
    "paper-model": Subject("`make paper-model`", lambda: Detector(load_scorer(ROOT / "models" / "paper")), ("bme",))
}


def read_figures() -> Measured:
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in FOLDER.glob("*.json")}


def write_figures(name: str, figures: Figures) -> None:
    (FOLDER / f"{name}.json").write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
