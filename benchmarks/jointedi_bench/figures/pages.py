"""Fills each `<!-- figures: NAME -->` ... `<!-- /figures -->` of the README and the docs."""

import re
from collections.abc import Callable
from pathlib import Path

from jointedi_bench.figures import compared, default_model, paper, priorities, speed
from jointedi_bench.figures.chart import CHART, draw_chart
from jointedi_bench.figures.subjects import ROOT, Measured, read_figures

BLOCKS: dict[str, Callable[[Measured], str]] = {
    "headline": compared.headline,
    "versions": compared.versions,
    "risk": compared.risk,
    "slang": compared.slang,
    "false-flags": compared.false_flags,
    "marks": compared.marks,
    "groups": compared.groups,
    "equal-cost": compared.equal_cost,
    "cost": compared.cost,
    "neighbours": default_model.neighbours,
    "first-stage": default_model.first_stage,
    "calibration": default_model.calibration,
    "intent": default_model.intent,
    "priority": default_model.priority,
    "classify": default_model.classify,
    "new-terms": default_model.new_terms,
    "disguises": default_model.disguises,
    "cases": default_model.cases,
    "behaviour": default_model.behaviour,
    "benchmark": paper.benchmark,
    "priority-levels": priorities.levels,
    "priority-at-risk": priorities.at_risk,
    "priority-weights": priorities.weights,
    "priority-examples": priorities.examples,
    "speed-stream": speed.stream,
    "speed-setting": speed.setting,
    "speed-stages": speed.stages,
    "speed-latency": speed.latency,
    "speed-serve": speed.serve,
    "speed-commands": speed.commands,
}
_BLOCK = re.compile(r"(?ms)^(<!-- figures: (\S+) -->)$.*?^(<!-- /figures -->)$")


def filled(text: str, measured: Measured) -> str:
    return _BLOCK.sub(lambda block: f"{block[1]}\n\n{BLOCKS[block[2]](measured)}\n\n{block[3]}", text)


def filled_pages(measured: Measured) -> dict[Path, str]:
    pages = (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
    return {page: filled(page.read_text(encoding="utf-8"), measured) for page in pages}


def write_pages() -> None:
    measured = read_figures()
    for page, text in filled_pages(measured).items():
        page.write_text(text, encoding="utf-8")
    draw_chart(measured, CHART)
