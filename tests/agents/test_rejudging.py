import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from confluent_kafka import Producer
from pydantic import ValidationError
from redis import Redis

from jointedi_agents.kafka.connection import admin_client, consumer_client, producer_client
from jointedi_agents.kafka.feedback import as_messages
from jointedi_agents.kafka.sending import send_all
from jointedi_agents.kafka.topics import partitions_of
from jointedi_agents.rejudging.backfill import Backfill, TermPipeline, terms_named
from jointedi_agents.rejudging.settings import StretchSettings, parse_moment
from jointedi_agents.rejudging.snapshot import feedback_snapshot
from jointedi_agents.rejudging.stretch import Stretch
from jointedi_bench.cluster import json_lines
from jointedi_core.detector import Detector
from jointedi_core.errors import UsageError
from jointedi_core.feedback.records import Erasure
from jointedi_core.feedback.store import open_store
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.settings import StoreSettings
from tests.doubles import FixedScorer, verdict
from tests.lives import LIVES, TERMS

NEW_TERM = "term,category,meaning,area,always,enabled\nzorblat,substances,a new drug,drugs,yes,\n"
MARCH_4 = datetime(2026, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed", ["2026-03-04", "2026/3/4", "4 March 2026", "Mar 4, 2026", "2026-03-04 08:00 +08:00", "1772582400"]
)
def test_a_date_is_read_as_people_type_it(typed):
    assert parse_moment(typed) == MARCH_4


@pytest.mark.parametrize(
    ("typed", "hours"), [("36h", 36), ("7d", 168), ("2 Days ago", 48), ("an hour ago", 1), ("-90min", 1.5), ("0s", 0)]
)
def test_so_is_an_age(typed, hours):
    assert abs(parse_moment(typed) + timedelta(hours=hours) - datetime.now(UTC)) < timedelta(minutes=1)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ({"since": "03/04/2026"}, "more than one day"),
        ({"since": "7"}, "like 36h"),
        ({"since": "soon"}, "no time"),
        ({"since": "2999-01-01"}, "future"),
        ({"since": "today", "until": "yesterday"}, "later than"),
    ],
)
def test_a_doubtful_stretch_is_refused(times, cause):
    with pytest.raises(ValidationError, match=cause):
        StretchSettings(**times)


def test_a_term_is_named_in_any_case_and_a_slip_is_refused():
    assert terms_named([" Weed"], Lexicon.packaged()) == {"weed"}
    with pytest.raises(UsageError, match="did you mean 'shrooms'"):
        terms_named(["shroomss"], Lexicon.packaged())


def send(cluster, *records, hours_ago=0):
    """To one partition, so that they keep their order."""
    with producer_client(cluster.kafka) as producer:
        when = int((time.time() - 3600 * hours_ago) * 1000)
        values = (json.dumps(record).encode() for record in records)
        for sent in [producer.send(cluster.topics.posts_topic, v, partition=0, timestamp_ms=when) for v in values]:
            sent.get()


def erase(cluster, **subject):
    erasure = Erasure(erased_at=datetime.now(UTC) - timedelta(minutes=1), **subject)
    send_all(cluster.kafka, cluster.topics.feedback_topic, as_messages([erasure]))


def backfilled(cluster, scorer=None, terms=(), progress=lambda *_: None, **times):
    job = Backfill(cluster.kafka, cluster.topics, StoreSettings(state_dir=cluster.folder / "state"), progress)
    stretch = Stretch(cluster.kafka, cluster.topics.posts_topic, StretchSettings(**times), PostReader())
    flags = []
    job.run(stretch, TermPipeline(Detector(scorer or FixedScorer()), terms), flags.extend)
    job.publish(flags)
    return flags


def test_a_backfill_after_adding_one_term_publishes_its_flags_as_the_stream_would_and_no_others(cluster):
    (lexicon := cluster.folder / "team.csv").write_text(NEW_TERM)
    texts = ["selling weed, dm me", "selling zorblat, dm me", "weed and zorblat for sale", "a fine day"]
    send(cluster, *({"id": number, "text": text} for number, text in enumerate(texts)))
    cluster.wait_until_committed(agent := cluster.start_agent())
    agent.stop()
    before = cluster.flags()
    assert {flag["term"] for flag in before} == {"weed"}

    backfill = ("backfill", "--since", "1h", "--lexicon", lexicon)
    shown = json_lines(cluster.command(*backfill, "--dry-run", "--term", "Zorblat").stdout)
    result = cluster.command(*backfill)
    assert "Sent 2 records" in result.stdout
    assert f"2 are new, {len(before)} were published before" in result.stderr
    new = sorted((flag for flag in cluster.flags() if flag not in before), key=lambda flag: flag["post_id"])
    assert new == shown
    assert [(flag["post_id"], flag["term"]) for flag in new] == [("1", "zorblat"), ("2", "zorblat")]
    assert new[1]["source"] == next(flag["source"] for flag in before if flag["post_id"] == "2")
    assert (cluster.folder / f"state/lexicons/{new[0]['lexicon_version']}.csv").exists()


def test_a_backfill_judges_posts_as_they_now_stand(cluster):
    send(cluster, *(record for life in LIVES.values() for record in life[:3]))
    assert [flag.term for flag in backfilled(cluster)] == [TERMS[2]] * len(LIVES)
    assert backfilled(cluster) == []


def test_a_backfill_keeps_to_its_stretch_but_hears_of_later_deletes_and_erasures(cluster):
    def post(name, author="a"):
        return {"id": name, "author_id": author, "text": "weed or coke"}

    send(cluster, post("too early"), hours_ago=30)
    firsts = (life[0] for life in LIVES.values())
    send(cluster, *firsts, post("kept"), post("kept"), post("erased"), post("in store"), post("b1", "b"), hours_ago=20)
    send(cluster, *(life[3] for life in LIVES.values()), post("b2", "b"))
    erase(cluster, post_id="erased")
    erase(cluster, author_id="b")
    store = open_store(StoreSettings(state_dir=cluster.folder / "state"))
    store.add([Erasure(erased_at=MARCH_4, post_id="in store")])
    scorer = FixedScorer()
    flags = backfilled(cluster, scorer, {"weed"}, since="1d", until="10h")
    assert [(flag.post_id, flag.term) for flag in flags] == [("kept", "weed")]
    assert {candidate.term for batch in scorer.batches for candidate in batch} == {"weed"}
    # An erasure is no way out of moderation.
    assert {flag.post_id for flag in backfilled(cluster, since="10h")} == {"b2"}


def test_a_backfill_ends_though_posts_keep_arriving(cluster):
    steps = []

    def one_more_post(step, done, total):
        steps.append((step, done, total))
        send(cluster, {"id": f"late {len(steps)}", "text": "weed"})

    send(cluster, {"id": "1", "text": "weed"})
    assert [flag.post_id for flag in backfilled(cluster, progress=one_more_post)] == ["1"]
    assert ("Judging posts", 1, 1) in steps


def test_a_backfill_reads_no_aborted_post_and_waits_for_no_open_transaction(cluster):
    producer = Producer({"bootstrap.servers": cluster.kafka.broker, "transactional.id": cluster.group})
    producer.init_transactions()
    endings = {"committed": producer.commit_transaction, "aborted": producer.abort_transaction, "open": producer.flush}
    for name, end in endings.items():
        producer.begin_transaction()
        producer.produce(cluster.topics.posts_topic, json.dumps({"id": name, "text": "weed"}), partition=0)
        producer.flush()
        end()
    assert [flag.post_id for flag in backfilled(cluster)] == ["committed"]
    producer.abort_transaction()


def files_in(folder):
    return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*")}


def test_a_snapshot_has_what_a_running_store_has_not_yet_checkpointed(tmp_path):
    settings = StoreSettings(state_dir=tmp_path / "a state? #1")
    store = open_store(settings)
    store.add([verdict()])
    with feedback_snapshot(settings, None, "") as snapshot:
        assert list(snapshot.verdicts()) == list(store.verdicts()) != []
        snapshot.add([verdict("2")])
    assert len(list(store.verdicts())) == 1


def test_a_kill_leaves_no_copy_of_the_store(tmp_path):
    open_store(StoreSettings(state_dir=tmp_path / "state")).add([verdict()])
    program = """
import os, signal, sys
from jointedi_agents.rejudging.snapshot import feedback_snapshot
from jointedi_core.settings import StoreSettings
with feedback_snapshot(StoreSettings(state_dir=sys.argv[1]), None, "") as store:
    # More than its cache holds, so that it needs a file.
    store.database.set_fact("filler", bytes(40_000_000))
    print(len(list(store.verdicts())), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
"""
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    ended = subprocess.run([sys.executable, "-c", program, tmp_path / "state"], env=environment, capture_output=True)
    assert (ended.returncode, ended.stdout, list(temporary.iterdir())) == (-signal.SIGKILL, b"1\n", [])


def test_compare_reports_the_change_and_leaves_production_as_it_was(cluster, redis_server):
    # A store of 0.1, which opening would migrate.
    state = shutil.copytree(Path(__file__).parents[1] / "stored-0.1.0/state", cluster.folder / "state")
    (lexicon := cluster.folder / "team.csv").write_text(NEW_TERM + "weed,,,,,no\n")
    texts = {"a": "selling weed, dm me", "b": "zorblat", "c": "zorblat", "d": "zorblat gone", "5": "zorblat erased"}
    send(cluster, *({"id": name, "text": text} for name, text in texts.items()), {"id": "d", "__deleted": True})
    said = [verdict("v1", "euphemistic", sentence="weed for sale, dm me"), verdict("v2")]
    send_all(cluster.kafka, cluster.topics.feedback_topic, as_messages(said))

    def production():
        with admin_client(cluster.kafka) as admin, consumer_client(cluster.kafka) as consumer:
            own = [each for name in cluster.topics.model_dump().values() for each in partitions_of(consumer, name)]
            groups = [group for group in map(str, admin.list_groups()) if cluster.group in group]
            return files_in(state), set(admin.list_topics()), consumer.end_offsets(own), groups

    before = production()
    cluster.settings["redis"] = redis_server.url
    report = json.loads(cluster.command("compare", "--since", "1h", "--candidate-lexicon", lexicon, "--json").stdout)
    assert production() == before
    assert Redis.from_url(redis_server.url).dbsize() == 0
    assert report["by_term"] == {
        "zorblat": {"in_service": 0, "candidate": 2, "gained": 2, "lost": 0},
        "weed": {"in_service": 1, "candidate": 0, "gained": 0, "lost": 1},
    }
    assert report["by_area"] == {"drugs": {"in_service": 1, "candidate": 2, "gained": 2, "lost": 1}}
    assert [[flag["post_id"] for flag in report[f"{kind}_examples"]] for kind in ("gained", "lost")] == [["b"], ["a"]]
    old, new = report["in_service"], report["candidate"]
    assert (new["load"]["coded"], new["load"]["distinct_coded"]) == (2, 1)
    assert old["verdicts"]["coded"] + old["verdicts"]["literal"] > len(said)
    assert new["verdicts"]["coded_flagged"] < old["verdicts"]["coded_flagged"]


def test_compare_shows_users_text_as_text(cli, tmp_path, browser):
    text = "<img src=x onerror=alert(1)> \x1b[2J[bold]zorblat</td>"
    (tmp_path / "posts.jsonl").write_text(json.dumps({"id": "<b>1</b>", "text": text}))
    (tmp_path / "team.csv").write_text(NEW_TERM)
    result = cli("compare", "posts.jsonl", "--candidate-lexicon", "team.csv", "--report", "report.html")
    assert (result.returncode, result.stderr) == (0, "")
    assert "[2J[bold][zorblat]" in result.stdout
    assert "\x1b" not in result.stdout
    assert not (tmp_path / "state").exists()
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("img, b").count() == 0
    assert page.locator("mark").inner_text() == "zorblat"
    assert "<img src=x onerror=alert(1)>" in page.inner_text("body")


def test_compare_tries_a_policy_beside_the_one_in_service(cli):
    tried = (
        "--candidate-ignore-category",
        "none",
        "--candidate-threshold",
        "death=1",
        "--ignore-category",
        "substances",
    )
    result = cli("compare", "-", *tried, "--json", stdin="selling weed, dm me\nHer father passed away in May.\n")
    changes = {area: (each["gained"], each["lost"]) for area, each in json.loads(result.stdout)["by_area"].items()}
    assert changes.pop("drugs") == (1, 0)
    assert list(changes.values()) == [(0, 1)]
