"""The tables of the paper's benchmark."""

from jointedi_bench.figures.markdown import count, table
from jointedi_bench.figures.subjects import SUBJECTS, Figures, Measured
from jointedi_training.evaluation.benchmark import PAPER
from jointedi_training.evaluation.section import LANGUAGE_NAMES, percent


def benchmark(measured: Measured) -> str:
    return "\n\n".join(_of_language(measured, language) for language in LANGUAGE_NAMES)


def _of_language(measured: Measured, language: str) -> str:
    trained, default = (measured[name]["bme"][language] for name in ("paper-model", "default"))
    joint, detection = PAPER["JointEDI"][language]
    header = [
        f"{LANGUAGE_NAMES[language]}, {count(trained['rows'])} rows",
        "joint F1",
        f"on the {count(trained['unseen_sentences']['rows'])} unseen sentences",
        "detection F1",
    ]
    rows = [
        [SUBJECTS["paper-model"].title, *_cells(trained)],
        ["the paper's mBART-large", f"{joint:.2f}", "", f"{detection:.2f}"],
        [SUBJECTS["default"].title, *_cells(default)],
    ]
    return table(header, rows)


def _cells(figures: Figures) -> list[str]:
    return [_joint_f1(figures), _joint_f1(figures["unseen_sentences"]), percent(figures["detection"]["f1"])]


def _joint_f1(figures: Figures) -> str:
    low, high = figures["joint"]["f1_interval"]
    return f"{percent(figures['joint']['f1'])} ({100 * low:.1f}–{100 * high:.1f})"
