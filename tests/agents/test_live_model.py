import subprocess
import sys

ENDS_WHILE_LOADING = """
import sys, threading
from jointedi_agents import live_model
from jointedi_core.settings import ModelSettings

model = live_model.LiveModel(ModelSettings(state_dir=sys.argv[1], device="cpu"))
load, loading = model._load, threading.Event()

def announced(folder):
    loading.set()
    scorer = load(folder)
    print("loaded")
    return scorer

model._load, model._folder = announced, None
loading.wait()
"""


def test_a_process_that_ends_during_a_switch_lets_the_load_finish(tmp_path):
    command = [sys.executable, "-c", ENDS_WHILE_LOADING, tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (ended.returncode, ended.stdout.splitlines()[:1]) == (0, ["loaded"]), ended.stderr
