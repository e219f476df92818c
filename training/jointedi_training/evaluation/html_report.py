"""The evaluation as one HTML file with no outside assets."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jointedi_core.categories import LITERAL
from jointedi_training.evaluation.judged import bins_of, curve_of
from jointedi_training.evaluation.metrics import calibration_error
from jointedi_training.evaluation.section import Judged, Section, Table

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 75rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse; margin-bottom: 1rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
h2 { font-size: 1.1rem; margin: 1.6rem 0 .4rem } img { width: 100% }
"""


def write_report(path: Path, versions: Mapping[str, str], sections: Sequence[Section], mistakes: int) -> None:
    subject = ", ".join(f"{name.removesuffix('_version')} {version}" for name, version in versions.items())
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>JointEDI evaluation</title>',
        f"<style>{_STYLE}</style><h1>JointEDI evaluation</h1><p>{escape(subject)}</p>",
    ]
    for section in sections:
        parts += map(_table, section.tables_with_mistakes(mistakes))
        parts += (_plots(title, judged) for title, judged in section.plotted.items())
    path.write_text("\n".join(parts), encoding="utf-8")


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    return f"<h2>{escape(table.title)}</h2><table>{row(table.header, 'th')}{body}</table>"


def _plots(title: str, judged: list[Judged]) -> str:
    figure = Figure(figsize=(14, 4.8), layout="constrained")
    for draw, axes in zip((_confusions, _precision_recall, _calibration), figure.subplots(1, 3), strict=True):
        draw(axes, judged)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    return f'<h2>{escape(title)}</h2><img alt="Confusions, precision and recall, and calibration" src="{source}">'


def _confusions(axes: Axes, judged: list[Judged]) -> None:
    counts = Counter((row.truth, row.said) for row in judged)
    labels = sorted({label for pair in counts for label in pair}, key=lambda label: (label != LITERAL, label))
    axes.imshow([[counts[truth, said] ** 0.5 for said in labels] for truth in labels], cmap="Blues")
    for (truth, said), count in counts.items():
        colour = "white" if count > max(counts.values()) / 3 else "black"
        axes.text(labels.index(said), labels.index(truth), str(count), ha="center", va="center", color=colour, size=8)
    names = [label.partition("/")[0] for label in labels]
    axes.set_xticks(range(len(labels)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(labels)), names)
    axes.set(title="Confusions", xlabel="said", ylabel="truth")


def _precision_recall(axes: Axes, judged: list[Judged]) -> None:
    curve = curve_of(judged)
    axes.plot([point.recall for point in curve], [point.precision for point in curve])
    axes.set(title="Detection", xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.grid(alpha=0.3)


def _calibration(axes: Axes, judged: list[Judged]) -> None:
    bins = bins_of(judged)
    scores, shares, rows = zip(*bins, strict=True)
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    axes.scatter(scores, shares, s=[10 + 400 * count / len(judged) for count in rows])
    title = f"Calibration (error {calibration_error(bins):.3f}; area shows rows)"
    axes.set(title=title, xlabel="mean score", ylabel="share euphemistic")
    axes.grid(alpha=0.3)
