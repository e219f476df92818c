"""Whether a score can be read as a probability. Both sets are dev data."""

from collections.abc import Sequence
from pathlib import Path

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_training.datasets.bme import bme_examples
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.datasets.splits import stream_dev_spans
from jointedi_training.evaluation.judged import bins_of, judge_examples
from jointedi_training.evaluation.metrics import calibration_error
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, Table


def calibration_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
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
