"""The docs' figures are what `make figures` measured, on what is packaged."""

import re

import pytest

from jointedi_bench.figures.chart import CHART, description, draw_chart
from jointedi_bench.figures.pages import filled, filled_pages
from jointedi_bench.figures.subjects import COMPARED, ROOT, read_figures
from jointedi_bench.figures.word_list import word_list
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL, LARGE_MODEL
from jointedi_training.evaluation.stream import flags_by_text

MEASURED = read_figures()
RENDER = "make figures ARGS=--render-only"


def test_the_pages_and_the_chart_show_what_was_measured():
    pages = filled_pages(MEASURED)
    assert [page.name for page, text in pages.items() if text != page.read_text()] == [], RENDER
    assert description(MEASURED) in CHART.read_text(), RENDER


def test_the_figures_are_of_the_packaged_models_and_lexicon():
    for name, folder in (("default", BUNDLED_MODEL), ("large", LARGE_MODEL)):
        assert MEASURED[name]["model_version"] == Manifest.read(folder).version, f"make figures ARGS={name}"
    assert {MEASURED[name]["lexicon_version"] for name in COMPARED} == {Lexicon.packaged().version}, "make figures"
    if speed := MEASURED.get("speed"):
        assert speed["model_version"] == MEASURED["default"]["model_version"], "make figures ARGS=speed"


def test_the_figures_are_of_the_test_part():
    assert {MEASURED[name]["part"] for name in COMPARED} == {"test"}, "make figures"


def test_a_new_measurement_changes_its_block_and_the_chart_and_no_prose(tmp_path):
    changed = read_figures()
    changed["large"]["checks"]["drug_slang"]["recall"] = 0.031
    page = filled("Before\n<!-- figures: slang -->\nstale\n<!-- /figures -->\nAfter", changed)
    assert re.fullmatch(r"(?s)Before\n<!-- figures: slang -->\n\n\|.* 0\.03 .*\|\n\n<!-- /figures -->\nAfter", page)
    draw_chart(changed, chart := tmp_path / "chart.svg")
    assert description(changed) in chart.read_text()
    assert description(MEASURED) not in chart.read_text()


@pytest.mark.parametrize(
    ("text", "urgencies"),
    [
        ("I have to weed the garden", ["urgent"]),
        ("police seized cocaine", ["urgent"]),
        ("a report on suicide", ["at_risk"]),
        ("nobody would notice if I were not around tomorrow", []),
    ],
)
def test_the_word_list_flags_every_match_and_nothing_else(text, urgencies):
    assert [flag.urgency for flag in flags_by_text(word_list(), [text])[0]] == urgencies


def test_the_readmes_example_prints_what_it_says(capsys):
    code = re.search(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text())[1]
    exec(code)
    assert capsys.readouterr().out == code.rpartition("# ")[2]
