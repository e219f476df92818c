import subprocess
import sys

ENDS_WHILE_LOADING = """
import sys, threading
from jointedi_agents.judging import live_model
from jointedi_core.settings import ModelSettings

model = live_model.LiveModel(ModelSettings(state_dir=sys.argv[1], device="cpu"))
load, loading = model._load, threading.Event()

def announced(folder):
    loading.set()
    try:
        return load(folder)
    finally:
        print("over")

model._load, model._folder = announced, None
loading.wait()
"""


def test_a_process_that_ends_during_a_switch_waits_for_the_load_and_blames_no_model(tmp_path):
    command = [sys.executable, "-c", ENDS_WHILE_LOADING, tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (ended.returncode, ended.stdout.splitlines()[:1], ended.stderr) == (0, ["over"], "")
    assert "does not load" not in ended.stdout
