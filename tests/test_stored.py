"""What a user of 0.1.0 has on disk opens whole."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from jointedi_agents.review.desk import DESK_FORMAT, Desk
from jointedi_bench.cluster import json_lines
from jointedi_core.categories import PAPER_LABELS
from jointedi_core.detector import Detector
from jointedi_core.feedback.database import FORMAT_VERSION, Database
from jointedi_core.feedback.records import Erasure, parse_record
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.models.compact.export import export_model, export_onnx
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.registry import Registry
from jointedi_core.post import Post
from jointedi_core.records import read_record
from tests.desk import Office
from tests.tiny_models import tiny_network

ADDED = {"intent": None, "priority": None, "platform_ids": {}, "cut_short": False, "revision": 0}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored-0.1.0"), tmp_path, dirs_exist_ok=True)


def test_flags_read_with_no_intent(stored):
    for line in (stored / "flags.jsonl").read_text().splitlines():
        assert json.loads(read_record(line).to_json()) == json.loads(line) | ADDED


def test_the_store_is_migrated_with_its_verdicts_and_its_queue(stored):
    exported = list(map(parse_record, json_lines((stored / "verdicts.jsonl").read_bytes())))
    for _ in range(2):
        store = FeedbackStore(Database(stored / "state/feedback.sqlite"))
        assert store.database.query("PRAGMA user_version") == [(FORMAT_VERSION,)]
        assert list(store.verdicts()) == exported
        assert store.add(exported) == 0
    written = [read_record(line) for line in (stored / "flags.jsonl").read_text().splitlines()]
    with Office(store).serving() as office:
        kept = [flag for post in "1234567" for flag in office.desk.flags.of_post(post).values()]
        assert {flag.to_json() for flag in kept} == {flag.to_json() for flag in written if flag.post_id != "5"}
        office.desk.flags.add((flag, 2e9) for flag in written)
        office.post("new", "I will be passing away", "at_risk")
        ana = office.sign_in("ana")
        assert sorted(ana.queue(severity=None)) == [["2"], ["3"], ["4"], ["6"], ["new"]]
        assert ana.queue()[0] == ["new"]
        assert sum(len(each["verdicts"]) for each in ana("history")["decisions"]) == len(exported)
        assert [each["term"] for each in ana("terms")["waiting"]] == ["zorblat"]
    assert Desk(store).database.fact("desk_format") == DESK_FORMAT


def test_an_erasure_between_the_stores_migration_and_the_desks_reaches_the_flags(stored):
    store = FeedbackStore(Database(stored / "state/feedback.sqlite"))
    store.add([Erasure(author_id="a4", erased_at=2e9)])
    assert b"unalive" not in store.database.path.read_bytes()
    assert Desk(store).database.value("SELECT count(*) FROM flags") == 6


def test_a_kept_lexicon_has_the_version_that_its_flags_name(stored):
    (version,) = {flag["lexicon_version"] for flag in json_lines((stored / "flags.jsonl").read_bytes())}
    assert LexiconHistory(stored / "state").load(version).version == version


def test_the_settings_and_the_teams_lexicon_still_apply(stored, cli):
    result = cli("scan", "posts.jsonl")
    assert (result.returncode, result.stderr) == (0, "")
    assert len(json_lines(result.stdout)) >= 6


def test_a_model_folder_in_format_1_still_judges(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    network, encoder = tiny_network(tmp_path, len(PAPER_LABELS))
    network.head.bias.data[PAPER_LABELS.index("weapon")] = 20
    export_onnx(network, folder / "model.onnx")
    encoder.tokenizer.save(str(folder / "tokenizer.json"))
    manifest = {"format_version": 1, "architecture": "compact", "parent": "", "labels": PAPER_LABELS, "window": 8}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    registry = Registry(tmp_path)
    (flag,) = Detector(load_scorer(registry.folder_of(registry.add(folder)))).detect([Post("1", {"text": "a strap"})])
    assert (flag.category, flag.score, flag.intent) == ("weapon", 1, None)


def test_a_model_folder_in_format_2_still_judges_and_hides_no_one_at_risk(tmp_path):
    folder = tmp_path / "model"
    network, encoder = tiny_network(tmp_path, 150)
    network.head.weight.data.zero_()
    network.head.bias.data.zero_()
    # Log-odds of 1 for a use and 1 for its meaning, and the intent `attack`.
    network.head.bias.data[[0, 18]] = torch.tensor([1.0, 20.0])
    for language in ("en", "zh"):
        export_model(network, encoder, folder, language)
    (folder / "familiar-terms.txt").write_text("strap\n")
    stream = {"temperature": 2, "literal_bias": 0.5, "threshold": 0.8, "lower_threshold": 0.3, "attack_bias": 0.1}
    benchmark = stream | {"threshold": 0.5, "lower_threshold": None}
    calibration = {"stream": {"en": stream, "zh": stream}, "benchmark": {"en": benchmark, "zh": benchmark}}
    manifest = {"format_version": 2, "architecture": "compact", "parent": "", "window": 8, "calibration": calibration}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    detector = Detector(load_scorer(folder))
    (familiar,) = detector.score(detector.find(Post("1", {"text": "a strap"})).occurrences)
    assert (familiar.score, familiar.threshold, familiar.intent) == (0.6225, 0.8, "attack")
    assert [flag.term for flag in detector.detect([Post("1", {"text": "a strap, a glock"})])] == ["glock"]
    assert max(flag.priority for flag in detector.detect([Post("1", {"text": "i am going to end my life"})])) >= 0.9
