"""What a user of 0.2.0 has on disk opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_bench.cluster import json_lines
from jointedi_core.feedback.database import Database, key_of
from jointedi_core.feedback.records import parse_record
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import Flag
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.records import read_record
from jointedi_core.retraction import Retraction
from tests.desk import Office
from tests.forwarding import ListeningSink, forward

STORED = Path(__file__).with_name("stored-0.2.0")
LINES = (STORED / "flags.jsonl").read_text().splitlines()
RECORDS = list(map(read_record, LINES))
FLAGS = {each.post_id: each for each in RECORDS if isinstance(each, Flag)}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def test_its_records_lose_no_field_and_name_lexicons_that_open():
    for line, record in zip(LINES, RECORDS, strict=True):
        assert json.loads(line).items() <= json.loads(record.to_json()).items()
    for version in (path.stem for path in (STORED / "state/lexicons").iterdir()):
        assert LexiconHistory(STORED / "state").load(version).version == version


def test_the_store_keeps_its_verdicts_queue_account_retraction_and_erasure(stored):
    store = FeedbackStore(Database(stored / "state/feedback.sqlite"))
    counts = "SELECT (SELECT count(*) FROM history), (SELECT count(*) FROM accounts), (SELECT count(*) FROM flags)"
    before, waiting = store.database.query(counts), store.database.column("SELECT post_id FROM flags WHERE waiting")
    with Office(store).serving() as office:
        # Without the retraction of post 8, which the store must remember.
        office.desk.flags.add((flag, 2e9) for flag in FLAGS.values())
        assert list(store.verdicts()) == list(map(parse_record, json_lines((stored / "verdicts.jsonl").read_bytes())))
        assert store.database.query(counts) == before
        assert sorted(post for case in office.sign_in("ana").queue(severity=None) for post in case) == sorted(waiting)
        assert len(waiting) == 2
        assert store.database.column("SELECT post_id FROM flags WHERE at_risk") == ["4"]


def test_the_ledger_repeats_nothing_and_knows_what_the_receiver_has(stored):
    sink, ledger = ListeningSink(), NoticeLedger(stored / "state/forward-webhook.sqlite")
    forward(sink, ledger, FLAGS.values())
    assert (sink.told, [notice.flag for notice, _ in ledger.refused()]) == ([], [FLAGS["2"]])
    ledger.make_refused_due()
    ledger.erase_as_in(stored / "state/feedback.sqlite")
    forward(sink, ledger, [Retraction(post_id=name, reason="deleted", revision=10**16) for name in "148"])
    told = {notice.flag.post_id: notice for notice in sink.notices}
    assert {name: notice.kind for name, notice in told.items()} == {
        "1": "withdrawn",
        "2": "raised",
        "4": "post_deleted",
        "5": "withdrawn",
    }
    # As 0.2.0 made it, so that a receiver knows it for a repeat.
    order = [0, FLAGS["2"].source["timestamp"], FLAGS["2"].source["offset"]]
    assert told["2"].id == key_of(FLAGS["2"].flag_id, "raised", order).hex()


def test_the_settings_and_the_teams_lexicon_still_apply(stored, cli):
    result = cli("scan", "posts.jsonl")
    assert (result.returncode, result.stderr) == (0, "")
    assert len(json_lines(result.stdout)) >= 6
