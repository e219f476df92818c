"""The code blocks of a manual, run as its reader would run them."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from jointedi.cli.main import app
from jointedi_bench.cluster import clean_environment

_BLOCK = re.compile(r"(<!-- not run: .* -->\n)?```(\w*) ?(.*)\n((?:.*\n)*?)```")


def blocks_of(pages):
    """With the page, whether it is run, its language, and the name of the file that it shows."""
    return [(page, not skip, *rest) for page in pages for skip, *rest in _BLOCK.findall(page.read_text())]


def commands_not_run(blocks):
    texts = (text for _, run, _, _, text in blocks if not run)
    return [line for text in texts for line in re.findall(r"(?<![`\w])jointedi ([^#&\n]+)", text)]


def has_real_options(line):
    return not CliRunner().invoke(app, [*shlex.split(line), "--help"]).exit_code


def run_examples(blocks, folder, **settings):
    """In order, in one shell. `settings` name the broker at least. Returns what they printed."""
    (folder / "posts.csv").write_text("id,text\n1,a snow cone for the party\n2,he passed away\n")
    (folder / "posts.jsonl").write_text('{"text": "smoke weed"}')
    script = []
    for number, (page, run, language, name, text) in enumerate(blocks):
        file = folder / (name or f"{number}.{language}")
        file.write_text(text.replace("127.0.0.1:9092", settings["broker"]))
        runners = {"sh": text, "python": f"python {file}", "toml": f"jointedi models list --config {file}"}
        script += [f"echo == {page.name}", runners[language]] if run and language in runners else []
    environment = clean_environment(**{"state_dir": folder / "state"} | settings)
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    with (log := folder / "output.log").open("w") as output:
        # The README leaves an agent running, which is stopped with the rest of its group.
        options = {"cwd": folder, "env": environment, "stdout": output, "stderr": output, "start_new_session": True}
        shell = subprocess.Popen(["bash", "-e", "-c", "\n".join(script)], **options)
        try:
            status = shell.wait(600)
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    assert status == 0, log.read_text()[-3000:]
    return log.read_text()
