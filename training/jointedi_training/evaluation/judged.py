"""Examples with a model's answers, and the figures that any such set has."""

from collections.abc import Sequence
from typing import Any

from jointedi_core.categories import LITERAL
from jointedi_core.neighbours import judge_candidates
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_training.datasets.example import Example
from jointedi_training.evaluation.metrics import (
    Bin,
    CurvePoint,
    calibration_bins,
    detection_macro_f1,
    f1_interval,
    point_for_precision,
    precision_recall_curve,
    scores,
)
from jointedi_training.evaluation.section import Judged, Section, Table, percent

METRIC_HEADER = ["joint P", "joint R", "joint F1", "Pd", "Rd", "F1d"]


def in_context(candidate: Candidate) -> str:
    return f"{candidate.before}[{candidate.term}]{candidate.after}"


def judgements_of(scorer: Scorer, examples: Sequence[Example]) -> list[Judgement]:
    """As in the stream: by the sentence, and by the window where an example has one."""
    sentences = [example.candidate for example in examples]
    return judge_candidates(scorer, sentences, lambda place: examples[place].window or sentences[place])


def macro_f1(scorer: Scorer, examples: Sequence[Example]) -> float:
    return detection_macro_f1(*labels_of(judge_examples(scorer, examples)))


def judge_examples(scorer: Scorer, examples: Sequence[Example]) -> list[Judged]:
    judgements = judgements_of(scorer, examples)
    return [
        Judged(in_context(example.candidate), example.label, judgement.label, judgement.score)
        for example, judgement in zip(examples, judgements, strict=True)
    ]


def labels_of(judged: Sequence[Judged]) -> tuple[list[str], list[str]]:
    return [row.truth for row in judged], [row.said for row in judged]


def curve_of(judged: Sequence[Judged]) -> list[CurvePoint]:
    return precision_recall_curve([row.score for row in judged], [row.truth != LITERAL for row in judged])


def bins_of(judged: Sequence[Judged]) -> list[Bin]:
    return calibration_bins([row.score for row in judged], [row.truth != LITERAL for row in judged])


def six_metrics(truth: Sequence[str], said: Sequence[str]) -> dict[str, Any]:
    return {"rows": len(truth)} | {
        name: scores(truth, said, joint=joint)._asdict() | {"f1_interval": f1_interval(truth, said, joint=joint)}
        for name, joint in (("joint", True), ("detection", False))
    }


def metric_row(name: str, metrics: dict[str, Any]) -> list[str]:
    cells = [percent(metrics[kind][part]) for kind in ("joint", "detection") for part in ("precision", "recall", "f1")]
    low, high = metrics["joint"]["f1_interval"]
    return [name, *cells, f"{100 * low:.1f}-{100 * high:.1f}"]


def metric_table(title: str, rows: list[list[str]]) -> Table:
    return Table(title, ["", *METRIC_HEADER, "F1, 95%"], rows)


def by_category(title: str, judged: Sequence[Judged]) -> tuple[dict[str, Any], Table]:
    truth, said = labels_of(judged)
    figures: dict[str, Any] = {}
    for category in sorted(set(truth) - {LITERAL}):
        own = [[label if label == category else LITERAL for label in side] for side in (truth, said)]
        interval = f1_interval(*own)
        figures[category] = scores(*own)._asdict() | {"rows": truth.count(category), "f1_interval": interval}
    rows = [
        [
            category,
            str(row["rows"]),
            *(percent(row[part]) for part in ("precision", "recall", "f1")),
            "-".join(f"{100 * end:.1f}" for end in row["f1_interval"]),
        ]
        for category, row in figures.items()
    ]
    return figures, Table(title, ["category", "rows", "P", "R", "F1", "F1, 95%"], rows)


def threshold_section(groups: dict[str, list[Judged]], wanted: float) -> Section:
    points = {name: point_for_precision(curve_of(judged), wanted) for name, judged in groups.items() if judged}
    rows = [
        [name, str(len(groups[name]))]
        + ([f"{point.threshold:.4f}", percent(point.precision), percent(point.recall)] if point else ["none"])
        for name, point in points.items()
    ]
    header = ["", "rows", "threshold", "precision", "recall"]
    return Section(
        "thresholds",
        {name: point and point._asdict() for name, point in points.items()},
        [Table(f"Lowest thresholds with a precision of {wanted}", header, rows)],
    )
