"""No library reports home."""

import os
import subprocess
import sys

import pytest

from jointedi_bench.cluster import JOINTEDI

SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
API = """
from jointedi_core.detector import Detector
from jointedi_core.models.loading import load_scorer
from jointedi_core.post import Post
print(Detector(load_scorer()).detect([Post("1", {"text": input()})]))
"""


def run_in(home, *command):
    """With none of this process's switches, nor CI, which a library may take for one."""
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(home), "TMPDIR": str(home)}
    options = {"input": "Her father passed away in May.", "capture_output": True, "text": True, "check": True}
    return subprocess.run(command, cwd=home, env=environment, **options).stdout


@pytest.mark.parametrize(
    "package", ["jointedi", "jointedi_core", "jointedi_agents", "jointedi_training", "jointedi_bench"]
)
def test_each_package_switches_telemetry_off_before_any_of_its_modules_runs(tmp_path, package):
    program = f"import os, {package}; print(*map(os.getenv, {SWITCHES}))"
    assert run_in(tmp_path, sys.executable, "-c", program) == "1 1\n"


def test_a_scan_and_the_api_leave_only_our_own_files_in_an_empty_home(tmp_path):
    for command in ([*JOINTEDI, "scan"], [sys.executable, "-c", API]):
        assert "passed away" in run_in(tmp_path, *command)
    left = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert left
    assert [path for path in left if "jointedi" not in path.parts] == []
