"""The built wheel, in an environment of its own with no torch, outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from jointedi_bench.cluster import clean_environment, json_lines

UV = Path(sys.executable).with_name("uv")


# The demo starts a broker of its own.
@pytest.mark.service
def test_scan_and_demo_work_from_the_wheel(tmp_path):
    def run(*command, stdin=""):
        options = {"cwd": tmp_path, "env": clean_environment() | {"COLUMNS": "160"}, "capture_output": True}
        result = subprocess.run(command, input=stdin, encoding="utf-8", timeout=600, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run(UV, "build", "--quiet", "--wheel", "--out-dir", tmp_path, Path(__file__).parents[2])
    run(UV, "venv", "--quiet", "--python", sys.executable, "new")
    run(UV, "pip", "install", "--quiet", "--python", "new/bin/python", *tmp_path.glob("*.whl"))
    assert not list(tmp_path.glob("new/lib/*/site-packages/torch"))
    flags = json_lines(run("new/bin/jointedi", "scan", stdin="爷爷去世了\n"))
    assert [flag["category"] for flag in flags] == ["death"]
    shown = run("new/bin/jointedi", "demo").partition("Flags as they arrive")[2]
    rows = [line.split() for line in shown.splitlines() if line[:1].isdigit() and line[1] in "abc"]
    intents = {post: intent for post, _, intent, *_ in rows}
    assert (intents.pop("1a"), intents.pop("1b")) == ("offer", "mention")
    assert {post[1] for post in intents} == {"a"}
    assert "15 records in" in shown
