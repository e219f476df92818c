import json

import pytest

from jointedi_core.detector import Detector
from jointedi_training.evaluation.stream import stream_section
from tests.doubles import FixedScorer

LABELLED = """Our labels;;;
Text;Start;End;Label
anyone got weed for sale near campus;11;15;Substances
<script>alert(1)</script> he passed away on Monday;29;40;none
the train was late;14;18;none
老人昨天去世了;4;6;death
who knows;0;3;unsure
"""


def test_stream_figures_follow_their_definitions(tmp_path):
    def post(text, label=None):
        marks = [{"start": 0, "end": 4, "label": label}] if label else []
        return {"id": f"x-{text}-{label}", "text": text, "lang": "en", "marks": marks}

    posts = [post("weed", label) for label in ("substances", "none", "identity", "unsure", None)]
    posts += [post("zzzz", "weapon"), post("hi"), post("ho")]
    mixed = [{"text": "coke", "start": 0, "end": 4, "label": "substances", "lang": "en"}]
    (tmp_path / "stream").mkdir()
    for name, rows in (("dev-posts", posts), ("dev-mixed", mixed)):
        (tmp_path / "stream" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    figures = stream_section(Detector(FixedScorer()), tmp_path, ["en"]).figures["en"]
    assert (figures["false_flags"], figures["false_for_want_of_a_label"]) == (3, 1)
    assert (figures["false_flags_per_1000"], figures["recall"]) == (375, pytest.approx(2 / 3))


def test_a_teams_own_file_with_a_report_and_a_threshold(cli, tmp_path):
    (tmp_path / "labels.csv").write_text(LABELLED)
    figures = json.loads(cli("eval", "labels.csv", "--json", "--precision", 0.5, "--report", "report.html").stdout)
    assert figures["labels"]["en"]["joint"] | {"f1_interval": 0} == pytest.approx(
        {"precision": 0.5, "recall": 1, "f1": 2 / 3, "f1_interval": 0}
    )
    assert figures["labels"]["zh"]["rows"] == 1
    assert figures["thresholds"]["all"]["recall"] == 1
    report = (tmp_path / "report.html").read_text()
    assert report.count("data:image/png") == 2
    assert "&lt;script&gt;" in report
    assert "<script>" not in report


def test_a_bad_label_is_named_by_line(cli, tmp_path):
    (tmp_path / "labels.csv").write_text(LABELLED.replace("death", "dying"))
    result = cli("eval", "labels.csv")
    assert (result.returncode, "line 6: 'dying' is no category" in result.stderr) == (1, True)
