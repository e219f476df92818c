"""Every figure that the data folder allows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.detector import Detector
from jointedi_core.models.manifest import Manifest
from jointedi_training.datasets.bme import bme_examples
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.datasets.splits import gather, stream_dev_spans
from jointedi_training.evaluation.benchmark import benchmark_section
from jointedi_training.evaluation.discovery import discovery_section
from jointedi_training.evaluation.judged import bins_of, judge_examples, labels_of, threshold_section
from jointedi_training.evaluation.metrics import calibration_error, detection_macro_f1
from jointedi_training.evaluation.own_labels import threshold_groups
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, SectionName, Table
from jointedi_training.evaluation.stream import cloaking_section, identity_section, stream_section


def evaluate_on_data(
    detector: Detector,
    manifest: Manifest,
    data: Path,
    names: Sequence[SectionName],
    split: str,
    precision: float | None,
) -> list[Section]:
    trained_on = str(manifest.training_settings.get("languages", " ".join(LANGUAGES))).split()
    languages = [language for language in LANGUAGES if language in trained_on]
    parts: dict[SectionName, Callable[[], Section]] = {
        "bme": lambda: benchmark_section(detector.scorer, data, languages, split),
        "stream": lambda: stream_section(detector, data, languages),
        "identity": lambda: identity_section(detector, data, languages),
        "calibration": lambda: _calibration_section(detector, data, languages),
        "new-terms": lambda: _new_terms_section(detector, data, languages),
        "cloaking": lambda: cloaking_section(detector, data),
        "discovery": lambda: discovery_section(detector, data),
    }
    # Discovery takes minutes, so it runs only when named.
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


def _new_terms_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
    section, rows = Section("new-terms"), []
    held_out = gather(data, detector.lexicon).held_out
    for language in languages:
        examples = _in_both_senses([example for example in held_out if example.candidate.language == language])
        bare = [replace(example, candidate=replace(example.candidate, meaning="")) for example in examples]
        told, untold = (judge_examples(detector.scorer, each) for each in (examples, bare))
        figures = section.figures[language] = {
            "terms": len({example.term for example in examples}),
            "rows": len(examples),
            "with_meaning": detection_macro_f1(*labels_of(told)),
            "without_meaning": detection_macro_f1(*labels_of(untold)),
        }
        rows.append([LANGUAGE_NAMES[language], *(str(round(figure, 3)) for figure in figures.values())])
        section.note_mistakes(told)
    header = ["", "terms", "rows", "with a meaning", "without"]
    section.tables.append(Table("Terms never trained on: detection macro-F1", header, rows))
    return section


def _in_both_senses(examples: list[Example]) -> list[Example]:
    """Terms whose rarer sense has a fifth of their uses or more."""

    @cache
    def is_mixed(term: str) -> bool:
        uses = [example.euphemistic for example in examples if example.term == term]
        return 0.2 <= sum(uses) / len(uses) <= 0.8

    return [example for example in examples if is_mixed(example.term)]
