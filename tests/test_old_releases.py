"""What users of earlier releases wrote by their manuals still runs. test_stored*.py have what they kept on disk."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from jointedi_agents.kafka.settings import TopicSettings
from jointedi_bench.cluster import json_lines
from tests.manuals import blocks_of, commands_not_run, has_real_options, run_examples

STORED = Path(__file__).with_name("stored-0.1.0")
# For each release, the lines that its programs print.
PRINTED = {
    "0.1.0": ("1 weed cannabis", r"passed away death [01]\.\d+", r"True death [01]\.\d+"),
    "0.2.0": (r"1 weed \w+ 0\.\d+", r"passed away death [01]\.\d+ \w+ 0\.\d+", "True", r"True death [01]\.\d+ \w+"),
}
# Its weights are for research use only, so they are in the history alone.
MODEL = "4282bb2:jointedi_core/models/bundled"


def manual_of(release):
    return blocks_of([Path(__file__).with_name(f"stored-{release}") / "manual.md"])


@pytest.mark.parametrize("release", PRINTED)
def test_the_programs_in_a_manual_run(cluster, tmp_path, release):
    # Topics of its own, or the flags of today's manual would answer for these.
    flags_topic = f'"{TopicSettings().flags_topic}"', f'"{cluster.topics.flags_topic}"'
    blocks = [(*rest, text.replace(*flags_topic)) for *rest, text in manual_of(release)]
    output = run_examples(blocks, tmp_path, **cluster.settings)
    for printed in PRINTED[release]:
        assert re.search(f"(?m)^{printed}$", output), output


@pytest.mark.parametrize(("release", "at_least"), [("0.1.0", 11), ("0.2.0", 2)])
def test_the_commands_that_cannot_be_run_here_still_have_their_options(release, at_least):
    assert len(lines := commands_not_run(manual_of(release))) >= at_least
    assert [line for line in lines if not has_real_options(line)] == []


def test_the_model_and_lexicon_of_the_first_release_give_the_flags_that_it_stored(cli, tmp_path):
    archive = subprocess.run(["git", "archive", MODEL], cwd=STORED.parents[1], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("This copy does not have the history back to 0.1.0.")
    (tmp_path / "model.tar").write_bytes(archive.stdout)
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model").mkdir()
    subprocess.run(["tar", "-xf", "model.tar", "-C", "model"], cwd=tmp_path, check=True)
    stored = {flag["flag_id"]: flag for flag in json_lines((STORED / "flags.jsonl").read_bytes())}
    (version,) = {flag["lexicon_version"] for flag in stored.values()}
    result = cli("scan", "posts.jsonl", "--model", "model", "--lexicon-version", version)
    found = {flag["flag_id"]: flag for flag in json_lines(result.stdout)}
    added = [(flag["post_id"], flag["term"], flag["area"]) for name, flag in found.items() if name not in stored]
    # That model cannot tell risk, so the bundled one does.
    assert (found.keys() >= stored.keys(), added) == (True, [("4", "(no term)", "self_harm")]), result.stderr
    for name, flag in stored.items():
        # Products in 8 bits differ a little between processors.
        expected = flag | {"source": found[name]["source"], "score": pytest.approx(flag["score"], abs=0.02)}
        assert {field: found[name][field] for field in flag} == expected
