"""Every figure that the data folder allows."""

from collections.abc import Callable, Sequence
from pathlib import Path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.detector import Detector
from jointedi_core.models.manifest import Manifest
from jointedi_training.datasets.bme import bme_examples
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.datasets.splits import stream_dev_spans
from jointedi_training.evaluation.behaviour import behaviour_section, neighbours_section
from jointedi_training.evaluation.benchmark import benchmark_section
from jointedi_training.evaluation.cases import cases_section
from jointedi_training.evaluation.classify import classify_section
from jointedi_training.evaluation.discovery import discovery_section
from jointedi_training.evaluation.judged import bins_of, judge_examples, threshold_section
from jointedi_training.evaluation.metrics import calibration_error
from jointedi_training.evaluation.new_terms import new_terms_section
from jointedi_training.evaluation.own_labels import threshold_groups
from jointedi_training.evaluation.priority import priority_section
from jointedi_training.evaluation.recall import checks_section
from jointedi_training.evaluation.risk import dialect_section, risk_section
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, SectionName, Table
from jointedi_training.evaluation.stream import cloaking_section, identity_section, stream_section


def evaluate_on_data(
    detector: Detector,
    manifest: Manifest,
    data: Path,
    names: Sequence[SectionName],
    split: Part,
    precision: float | None,
) -> list[Section]:
    trained_on = str(manifest.training_settings.get("languages", " ".join(LANGUAGES))).split()
    languages = [each for each in LANGUAGES if each in trained_on or manifest.architecture == "compact"]
    parts: dict[SectionName, Callable[[], Section]] = {
        "checks": lambda: checks_section(detector, data, split),
        "risk": lambda: risk_section(detector, data, split),
        "behaviour": lambda: behaviour_section(detector),
        "neighbours": lambda: neighbours_section(detector, data, languages, split),
        "classify": lambda: classify_section(detector, data, languages, split),
        "dialect": lambda: dialect_section(detector, data, split),
        "stream": lambda: stream_section(detector, data, languages, split),
        "cases": lambda: cases_section(detector, languages, split),
        "priority": lambda: priority_section(detector, data, split),
        "identity": lambda: identity_section(detector, data, languages),
        "new-terms": lambda: new_terms_section(detector, data, languages, split),
        "calibration": lambda: _calibration_section(detector, data, languages),
        "cloaking": lambda: cloaking_section(detector, data, split),
        "bme": lambda: benchmark_section(detector.scorer, data, languages, split),
        "discovery": lambda: discovery_section(detector, data, split),
    }
    # Discovery takes a minute, so it runs only when named.
    sections = [part() for name, part in parts.items() if name in names or not (names or name == "discovery")]
    if precision:
        sections.append(threshold_section(threshold_groups(detector, stream_dev_spans(data)), precision))
    return sections


def _calibration_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
    section, rows = Section("calibration"), []
    stream = list(stream_examples(stream_dev_spans(data), detector.lexicon))
    for language in languages:
        sets = {
            "bme": bme_examples(data, (language,), "dev"),
            "stream": [example for example in stream if example.candidate.language == language],
        }
        errors = section.figures[language] = {}
        for name, examples in sets.items():
            judged = judge_examples(detector.scorer, examples)
            errors[name] = calibration_error(bins_of(judged))
            if name == "stream" and judged:
                section.plotted[f"Stream dev, {LANGUAGE_NAMES[language]}"] = judged
        rows.append([LANGUAGE_NAMES[language], *(f"{error:.3f}" for error in errors.values())])
    section.tables.append(Table("Expected calibration error, ten bins", ["", "BME dev", "stream dev"], rows))
    return section
