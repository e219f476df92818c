"""The README's chart: what each subject catches, and what it flags falsely, against its rate."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from jointedi_bench.figures.compared import RATE, mean_caught, mean_false_flags
from jointedi_bench.figures.markdown import share, tenths
from jointedi_bench.figures.subjects import COMPARED, FOLDER, Measured

CHART = FOLDER / "accuracy-and-speed.svg"
_COLOURS = {"default": "#1f4fbf", "large": "#b4500a", "word-list": "#666666"}
# Text stays text, and the same points give the same file.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "jointedi",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class Point(NamedTuple):
    rate: float
    caught: float
    false_flags: float


def _points(measured: Measured) -> dict[str, Point]:
    return {
        name: Point(*(of(measured[name]) for of in (RATE.value, mean_caught, mean_false_flags))) for name in COMPARED
    }


def description(measured: Measured) -> str:
    """The file holds it, so that a test can tell a stale chart under any version of matplotlib."""
    return json.dumps([[round(value, 3) for value in point] for point in _points(measured).values()])


def draw_chart(measured: Measured, path: Path) -> None:
    points = _points(measured)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(9, 3.2), layout="constrained")
        caught, false = figure.subplots(1, 2)
        _panel(caught, points, "caught", share)
        caught.set_title("Share caught: higher is better\nmean of the sets that people labelled", loc="left", size=11)
        caught.set_ylim(0, 1.1)
        _panel(false, points, "false_flags", tenths)
        false.set_title(
            "False flags per 1,000 posts: lower is better\nmean of English and Chinese", loc="left", size=11
        )
        false.set_ylim(0, 1.3 * max(point.false_flags for point in points.values()))
        figure.savefig(path, metadata={"Description": description(measured), "Date": None, "Creator": None})


def _panel(axes: Axes, points: dict[str, Point], field: str, shown: Callable[[float], str]) -> None:
    for name, point in points.items():
        place, colour = (point.rate, getattr(point, field)), _COLOURS[name]
        axes.scatter(*place, s=60, color=colour, zorder=3, clip_on=False)
        label = f"{COMPARED[name].title}\n{shown(place[1])}"
        axes.annotate(label, place, (0, 7), textcoords="offset points", ha="center", va="bottom", color=colour)
    rates = [point.rate for point in points.values()]
    axes.set(xscale="log", xlim=(min(rates) / 2, max(rates) * 2), xlabel=f"{RATE.title} (log scale)")
    axes.locator_params(axis="x", subs=(1, 3))
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.grid(alpha=0.25)
