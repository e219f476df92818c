"""Every figure that the data folder allows."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.detector import Detector
from jointedi_core.models.manifest import Manifest
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.splits import stream_dev_spans
from jointedi_training.evaluation.behaviour import behaviour_section, neighbours_section
from jointedi_training.evaluation.benchmark import benchmark_section
from jointedi_training.evaluation.calibration import calibration_section
from jointedi_training.evaluation.cases import cases_section
from jointedi_training.evaluation.classify import classify_section
from jointedi_training.evaluation.dialect import dialect_section
from jointedi_training.evaluation.discovery import discovery_section
from jointedi_training.evaluation.equal_cost import equal_cost_section
from jointedi_training.evaluation.first_stage import first_stage_section
from jointedi_training.evaluation.judged import threshold_section
from jointedi_training.evaluation.new_terms import new_terms_section
from jointedi_training.evaluation.own_labels import threshold_groups
from jointedi_training.evaluation.priority import intent_section, priority_section
from jointedi_training.evaluation.recall import checks_section
from jointedi_training.evaluation.risk import risk_section
from jointedi_training.evaluation.section import Section, SectionName
from jointedi_training.evaluation.stream import cloaking_section, identity_section, stream_section


def languages_of(manifest: Manifest) -> list[Language]:
    """A model for the paper's benchmark may have learnt only one."""
    trained_on = str(manifest.training_settings.get("languages", " ".join(LANGUAGES))).split()
    return [each for each in LANGUAGES if each in trained_on or manifest.architecture == "compact"]


def evaluate_on_data(
    detector: Detector,
    languages: Sequence[Language],
    data: Path,
    names: Sequence[SectionName],
    split: Part,
    precision: float | None,
) -> list[Section]:
    parts: dict[SectionName, Callable[[], Section]] = {
        "checks": lambda: checks_section(detector, data, split),
        "risk": lambda: risk_section(detector, data, split),
        "behaviour": lambda: behaviour_section(detector),
        "neighbours": lambda: neighbours_section(detector, data, languages, split),
        "classify": lambda: classify_section(detector, data, languages, split),
        "dialect": lambda: dialect_section(detector, data, split),
        "stream": lambda: stream_section(detector, data, languages, split),
        "equal-cost": lambda: equal_cost_section(detector, data, languages, split),
        "first-stage": lambda: first_stage_section(detector, data, languages, split),
        "cases": lambda: cases_section(detector, languages, split),
        "intent": lambda: intent_section(detector, data, languages, split),
        "priority": lambda: priority_section(detector, data, split),
        "identity": lambda: identity_section(detector, data, languages),
        "new-terms": lambda: new_terms_section(detector, data, languages, split),
        "calibration": lambda: calibration_section(detector, data, languages),
        "cloaking": lambda: cloaking_section(detector, data, split),
        "bme": lambda: benchmark_section(detector.scorer, data, languages, split),
        "discovery": lambda: discovery_section(detector, data, split),
    }
    # Discovery takes a minute, so it runs only when named.
    sections = [part() for name, part in parts.items() if name in names or not (names or name == "discovery")]
    if precision:
        sections.append(threshold_section(threshold_groups(detector, stream_dev_spans(data)), precision))
    return sections
