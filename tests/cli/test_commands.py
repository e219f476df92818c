import csv
import io
import json
import subprocess
import sys

import pytest

from jointedi_bench.cluster import json_lines
from jointedi_bench.process import free_port

DEATH = "Our dear neighbour passed away last night."


def test_scan_reports_a_bad_line_and_goes_on(cli):
    result = cli("scan", "-", stdin=f'{{"id": "a", "text": "{DEATH}"}}\n{{oops\n{{"text": "{DEATH}"}}\n')
    assert [(flag["post_id"], flag["source"]["line"]) for flag in json_lines(result.stdout)] == [("a", 1), ("3", 3)]
    assert (result.returncode, "line 2: it is not JSON" in result.stderr) == (3, True)


def test_scan_csv_opens_right_in_a_spreadsheet(cli):
    posts = [{"id": "=1+1", "text": f"@SUM(A1) {DEATH}"}, {"id": 1234567890123456789, "text": "爷爷去世了"}]
    output = cli("scan", "--format", "csv", stdin=json.dumps(posts)).stdout
    assert output.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(output[1:])))
    assert [(row["post_id"], row["sentence"][:5]) for row in rows] == [
        ("'=1+1", "'@SUM"),
        ("'1234567890123456789", "爷爷去世了"),
    ]


def test_a_table_shows_a_post_as_text(cli_in_process):
    output = cli_in_process("scan", "--format", "table", stdin=json.dumps({"text": f"\x1b[2J[bold]{DEATH}"})).stdout
    assert ("\x1b" in output, "[bold]" in output, "death" in output) == (False, True, True)


def test_scan_filters_and_sorts(cli_in_process):
    posts = f"{DEATH}\nthe mayor was caught with weed, the paper reports\nweed for sale, message me\n"

    def lines(*options):
        return [flag["post_id"] for flag in json_lines(cli_in_process("scan", *options, stdin=posts).stdout)]

    assert lines("--sort", "priority") == ["3", "2", "1"]
    assert lines("--area", "Drugs", "--intent", "Mention") == ["2"]
    assert lines("--min-priority", 0.5) == ["3"]


def test_scan_explains(cli_in_process):
    output = cli_in_process("scan", "--explain", stdin=f"{DEATH}\nthe train was late\nhello\n").stdout
    assert [(row["flagged"], row["term"]) for row in json_lines(output)] == [
        (True, "pass away"),
        (False, "late"),
        (False, ""),
    ]


def test_classify_answers_line_for_line(cli):
    questions = [
        {"text": DEATH, "start": 19, "end": 30},
        {"text": "short", "start": 2, "end": 9},
        {"text": "The kettle is on the stove.", "start": 4, "end": 10, "meaning": "a handgun"},
    ]
    result = cli("classify", stdin="\n".join(map(json.dumps, questions)))
    first, second, third = json_lines(result.stdout)
    assert (first["euphemistic"], first["category"], first["score"] > 0.5) == (True, "death", True)
    assert (third["euphemistic"], third["category"]) == (False, "none")
    assert ("no span" in second["error"], result.returncode) == (True, 3)


def test_options_go_before_variables_and_variables_before_the_file(cli_in_process, tmp_path):
    (tmp_path / "jointedi.toml").write_text('broker = "kafka:9092"\n[threshold]\ndeath = 0.1\n')

    def threshold(*options, **variables):
        return json_lines(cli_in_process("scan", *options, stdin=DEATH, **variables).stdout)[0]["threshold"]

    assert threshold() == 0.1
    assert threshold(threshold="weapon=0.9, death=0.2") == 0.2
    assert threshold("--threshold", "polite=0.3", threshold="death=0.2") == 0.3


def test_lexicon_check_and_try(cli_in_process, tmp_path):
    (tmp_path / "team.csv").write_text("term,category,meaning\nsky candy,substances,cannabis\nx,weapons,z\nq,death,\n")
    checked = cli_in_process("lexicon", "check", "team.csv")
    assert (checked.returncode, [line.split(", ")[1][:6] for line in checked.stderr.splitlines()]) == (
        1,
        ["line 3", "line 4"],
    )
    posts = f"we rolled a joint of sky candy and smoked it until we were high\n{DEATH}\n"
    tried = cli_in_process(
        "lexicon", "try", "sky candy", "-", "--meaning", "cannabis", "--category", "substances", stdin=posts
    )
    assert [(row["text"], row["flagged"]) for row in json_lines(tried.stdout)] == [("sky candy", True)]
    (row,) = csv.DictReader(
        io.StringIO(cli_in_process("lexicon", "try", "pass away", "-", "--format", "csv", stdin=posts).stdout)
    )
    assert (row["text"], row["flagged"], row["sentence"]) == ("passed away", "True", DEATH)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scan", "nowhere.jsonl"], "Cannot read nowhere.jsonl"),
        (["scan", "--bogus"], "No such option"),
        (["scan", "--format", "xml"], "Bad --format"),
        (["scan", "--threshold", "drug=0.5"], "did you mean drugs?"),
        (["scan", "--encoding", "klingon"], "no text encoding"),
        (["scan", "--model", "."], "manifest.json"),
        (["scan", "--config", "typo.toml"], "did you mean broker?"),
        (["scan", "other.jsonl"], "only uid, says; name the text with the setting `text_field`"),
        (["run", "--broker", "nonsense"], "HOST:PORT"),
        (["run", "--broker", "UNREACHABLE"], "Cannot reach Kafka"),
        (["run", "--redis", "http://127.0.0.1"], "no Redis URL"),
        (["demo", "nowhere.jsonl"], "Cannot read nowhere.jsonl"),
        (["feedback", "erase", "--post", "1", "--feedback-store", "typo.sqlite"], "no store at typo.sqlite"),
        (["feedback", "erase", "--post", "1", "--feedback-store", "x.db", "--broker", "127.0.0.1:1"], "no store at"),
        (["train"], "nothing to train on"),
        (["eval", "--data", "."], "is missing"),
    ],
)
def test_a_mistake_gets_one_line(cli, tmp_path, arguments, cause):
    (tmp_path / "typo.toml").write_text('brokr = "a:1"')
    (tmp_path / "other.jsonl").write_text('{"uid": 1, "says": "hi"}')
    result = cli(*(word.replace("UNREACHABLE", f"127.0.0.1:{free_port()}") for word in arguments))
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert result.returncode in (1, 2)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("jointedi.cli.main", {"torch", "onnxruntime", "tokenizers", "numpy", "faust", "kafka", "redis"}),
        (
            "jointedi_agents.stream.app, jointedi_core.models.compact.onnx_runner, jointedi_core.models.compact.scorer",
            {"torch", "transformers"},
        ),
    ],
)
def test_heavy_imports_stay_out(module, unwanted):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert unwanted.isdisjoint(loaded.split())
