"""The manual's examples, links and generated pages."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from jointedi.cli.reference import generated_pages
from tests.doubles import flag_of
from tests.manuals import blocks_of, commands_not_run, has_real_options, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
BLOCKS = blocks_of(PAGES)


def test_generated_pages_are_current():
    assert {name: (ROOT / "docs" / name).read_text() for name in generated_pages()} == generated_pages(), "make docs"


def test_a_flag_fits_its_schema():
    schema, flag = json.loads(generated_pages()["flag.schema.json"]), json.loads(flag_of("1", "weed").to_json())
    jsonschema.validate(flag, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(flag | {"start": "0"}, schema)


def test_links_lead_somewhere():
    def anchors(path):
        return {
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", path.read_text())
        }

    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            assert not anchor or anchor in anchors(path), f"{page.name}: {target}#{anchor}"


def test_commands_that_are_not_run_have_real_options():
    assert len(lines := commands_not_run(BLOCKS)) > 5
    assert [line for line in lines if not has_real_options(line)] == []


def test_the_other_examples_run_in_the_order_of_the_pages(kafka, tmp_path):
    blocks = blocks_of([page for page in PAGES if page != TUTORIAL])
    assert re.search(r"(?m)^1 weed ", run_examples(blocks, tmp_path, broker=kafka.address))


def test_the_tutorial_shows_what_it_says(kafka, tmp_path):
    output = run_examples(blocks_of([TUTORIAL]), tmp_path, broker=kafka.address)
    shown = [(r["type"], r["post_id"]) for r in map(json.loads, re.findall(r'(?m)^\{"schema":1,"type".*', output))]
    first, third = ("flag", "1"), ("flag", "3")
    assert shown[0] == first
    assert sorted(shown[1:3]) == [first, third]
    assert sorted(shown[3:]) == [first, third, ("retraction", "3")]
