"""The manual's examples, links and generated pages."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from typer.testing import CliRunner

from jointedi_bench.cluster import clean_environment
from jointedi_cli.main import app
from jointedi_cli.reference import generated_pages
from tests.doubles import flag_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .* -->\n)?```(\w*) ?(.*)\n((?:.*\n)*?)```")
# With the page, whether it is run, its language, and the name of the file that it shows.
BLOCKS = [(page, not skip, *rest) for page in PAGES for skip, *rest in BLOCK.findall(page.read_text())]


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
    lines = [
        line for _, run, _, _, text in BLOCKS if not run for line in re.findall(r"(?<![`\w])jointedi ([^#&\n]+)", text)
    ]
    assert len(lines) > 5
    assert [line for line in lines if CliRunner().invoke(app, [*shlex.split(line), "--help"]).exit_code] == []


def test_the_other_examples_run_in_the_order_of_the_pages(kafka, tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n1,a snow cone for the party\n2,he passed away\n")
    (tmp_path / "posts.jsonl").write_text('{"text": "smoke weed"}')
    script = []
    for number, (page, run, language, name, text) in enumerate(BLOCKS):
        (file := tmp_path / (name or f"{number}.{language}")).write_text(text.replace("127.0.0.1:9092", kafka.address))
        runners = {"sh": text, "python": f"python {file}", "toml": f"jointedi models list --config {file}"}
        script += [f"echo == {page.name}", runners[language]] if run and language in runners else []
    environment = clean_environment(broker=kafka.address, state_dir=tmp_path / "state")
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    with (log := tmp_path / "output.log").open("w") as output:
        # The README leaves an agent running, which is stopped with the rest of its group.
        options = {"cwd": tmp_path, "env": environment, "stdout": output, "stderr": output, "start_new_session": True}
        shell = subprocess.Popen(["bash", "-e", "-c", "\n".join(script)], **options)
        try:
            status = shell.wait(600)
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    assert status == 0, log.read_text()[-3000:]
    assert re.search(r"(?m)^1 weed ", log.read_text())
