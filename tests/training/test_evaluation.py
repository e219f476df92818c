import json
from dataclasses import replace

import pytest

from jointedi_core.detector import Detector
from jointedi_training.datasets import corpus
from jointedi_training.datasets.sources import part_of
from jointedi_training.evaluation.equal_cost import equal_cost_section
from jointedi_training.evaluation.halves import read_half
from jointedi_training.evaluation.metrics import highest_score_barred
from jointedi_training.evaluation.recall import checks_section
from jointedi_training.evaluation.stream import stream_section
from tests.doubles import FixedScorer
from tests.tiny_models import write_toy_posts

LABELLED = """Our labels;;;
Text;Start;End;Label
anyone got weed for sale near campus;11;15;Substances
<script>alert(1)</script> he passed away on Monday;29;40;none
the train was late;14;18;none
老人昨天去世了;4;6;death
who knows;0;3;unsure
"""


def test_stream_figures_follow_their_definitions(tmp_path, monkeypatch):
    texts = [text for number in range(200) if part_of(text := f"weed {number}") == "test"][:5]
    texts += [text for number in range(200) if part_of(text := f"hello {number}") == "test"][:3]
    texts += [text for number in range(200) if part_of(text := f"weed {number}") == "dev"][:2]
    posts = [{"id": f"toy-{number}", "text": text, "source": "tweeteval"} for number, text in enumerate(texts)]
    labels = ("substances", "none", "identity", "unsure")
    rows = [{"post_id": f"toy-{number}", "start": 0, "end": 4, "label": label} for number, label in enumerate(labels)]
    monkeypatch.setattr(corpus, "read_corpus", lambda _: rows)
    marks = [{"text": text, "start": 0, "end": 4, "label": "substances"} for text in ("coke", "weed", "zzzz")]
    data = write_toy_posts(tmp_path, ordinary=posts, dev_mixed=marks)
    figures = stream_section(Detector(FixedScorer()), data, ["en"], "test").figures["en"]
    assert (figures["false_flags"], figures["false_for_want_of_a_label"]) == (3, 1)
    assert (figures["false_flags_per_1000"], figures["recall"]) == (375, pytest.approx(2 / 3))


def test_recall_counts_the_terms_that_the_lexicon_lacks(tmp_path):
    data = write_toy_posts(tmp_path)
    (data / "checks/drug-talk.jsonl").write_text(json.dumps({"text": "weed and zzzz", "slang": [[0, 4], [9, 13]]}))
    (data / "checks/black-market-zh.jsonl").write_text('{"text": "玩菠菜"}\n{"text": "你好"}')
    dev, test = (checks_section(Detector(FixedScorer()), data, part).figures for part in ("dev", "test"))
    assert [dev["drug_slang"]["recall"], dev["black_market"]["recall"], test["black_market"]["recall"]] == [0.5, 1, 0]


def test_a_row_that_nearly_repeats_the_dev_half_does_not_test(tmp_path):
    texts = ["cheap snow for sale in the old town", "a fine day", "good morning", "cheap snow for sale in the old port"]
    (tmp_path / "set.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    assert [row["text"] for row in read_half(tmp_path, "set", "dev")] == texts[::2]
    assert [row["text"] for row in read_half(tmp_path, "set", "test")] == ["a fine day"]


def test_no_more_mistakes_pass_than_are_allowed():
    assert [highest_score_barred([0.5, 0.9, 0.5], allowed) for allowed in range(4)] == [0.9, 0.5, 0.5, 0]


@pytest.mark.parametrize("threshold", [0.1, 0.99])
def test_recall_at_equal_cost_takes_no_notice_of_a_models_threshold(tmp_path, monkeypatch, threshold):
    class ByNextWord(FixedScorer):
        def score(self, candidates):
            scores = (float((candidate.after.split() or [0])[0]) / 100 for candidate in candidates)
            answers = zip(candidates, super().score(candidates), scores, strict=True)
            return [replace(j, senses=(score,) * len(c.meanings), threshold=threshold) for c, j, score in answers]

    monkeypatch.setattr(corpus, "read_corpus", lambda _: [])
    texts = (text for number in range(9000) if part_of(text := f"hello {number}") == "dev")
    false = [next(text for n in range(99) if part_of(text := f"weed {score} {n}") == "dev") for score in (90, 60)]
    # Of 500 posts, one may have a false flag, so a score must beat the second highest.
    posts = [{"id": text, "text": text, "source": "tweeteval"} for text in [*false, *texts][:500]]
    marks = [{"text": f"weed {score}", "start": 0, "end": 4, "label": "substances"} for score in (95, 70, 60, 20)]
    data = write_toy_posts(tmp_path, ordinary=posts, dev_mixed=marks)
    assert equal_cost_section(Detector(ByNextWord()), data, ["en"], "dev").figures["en"]["marks"] == 0.5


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
    (tmp_path / "labels.csv").write_text(LABELLED.replace("death", "deaths"))
    result = cli("eval", "labels.csv")
    assert (result.returncode, "line 6: 'deaths' is no category" in result.stderr) == (1, True)
