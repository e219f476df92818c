"""What stands at the desk, at a receiver and in a backfill is what stands on the platform."""

import json
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from itertools import permutations
from pathlib import Path

import pytest

from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.topics import lag
from jointedi_agents.rejudging.worksheet import temporary_worksheet
from jointedi_agents.review.desk import Desk
from jointedi_bench.cluster import json_lines
from jointedi_bench.process import free_port
from jointedi_core import held_flags
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Erasure
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import Flag
from tests.brokerless import Platform
from tests.doubles import FixedScorer
from tests.forwarding import ListeningSink, forward
from tests.receivers import WebhookStandIn

SEQUENCES = json_lines((Path(__file__).parent / "platforms/sequences.jsonl").read_bytes())
ALARM = "unalive"
TEXTS = {"a fine day": set(), "some weed": {"weed"}, "weed and coke": {"weed", "coke"}, f"I will {ALARM}": {ALARM}}
MARCH_4_MS = 1_772_618_400_000


class AlarmScorer(FixedScorer):
    """Only the alarm shows a person at risk."""

    def score(self, candidates):
        scorers = (FixedScorer(stance="at_risk" if ALARM in each.term else "self") for each in candidates)
        return [scorer.score([each])[0] for scorer, each in zip(scorers, candidates, strict=True)]


def test_each_sequence_on_kafka(cluster):
    def stands_by_post(post_ids):
        return {each["what"]: each["post_id"] in post_ids for each in SEQUENCES}

    def has_read_all(group):
        with consumer_client(cluster.kafka, group) as consumer:
            return lag(consumer, cluster.topics.flags_topic) == 0

    def send_step(step):
        records = ((each["key"], record) for each in SEQUENCES for record in each["records"][step : step + 1])
        cluster.send((key.encode(), record and json.dumps(record).encode()) for key, record in records)

    with WebhookStandIn() as receiver:
        cluster.settings |= receiver.settings
        agent, review = cluster.start_agent(), cluster.start("review", "--port", free_port(), ready_when="http://")
        forwarder = cluster.start("forward", ready_when="Forwarder ready")
        # A step at a time, so that the receiver hears of every state on the way.
        for step in range(max(len(each["records"]) for each in SEQUENCES)):
            send_step(step)
            cluster.wait_until_committed(agent)
            forwarder.wait_for(lambda: has_read_all(f"{cluster.group}.forward.webhook"))
    with closing(sqlite3.connect(cluster.folder / "state/feedback.sqlite")) as store:
        ((store_id,),) = store.execute("SELECT value FROM facts WHERE name = 'store_id'")
        review.wait_for(lambda: has_read_all(f"{cluster.group}.review.{store_id}"))
        at_desk = {post_id for (post_id,) in store.execute("SELECT post_id FROM flags WHERE waiting AND type = 'flag'")}
    last = {(each["data"]["post_id"], each["data"]["flag_id"]): each["type"] for each in receiver.taken}
    at_receiver = {post_id for (post_id, _), kind in last.items() if kind != "flag.withdrawn"}
    raised = Counter(each["data"]["post_id"] for each in receiver.taken if each["type"] == "flag.raised")
    backfill = ("backfill", "--since", "1h", "--dry-run")
    afresh = json_lines(
        cluster.command(*backfill, "--flags-topic", cluster.topics.samples_topic, "--samples-topic", "none").stdout
    )

    expected = {each["what"]: each["stands"] for each in SEQUENCES}
    assert stands_by_post(at_desk) == expected
    assert stands_by_post(at_receiver) == expected
    assert stands_by_post({flag["post_id"] for flag in afresh}) == expected
    assert [
        each["what"] for each in SEQUENCES if raised[each["post_id"]] != each.get("raised", raised[each["post_id"]])
    ] == []
    assert cluster.command(*backfill).stdout == ""


class Row:
    """A post on a simple platform. `standing` is what moderators should have: a term, and whether its post is gone."""

    def __init__(self, post_id, rng):
        self.id, self._rng = post_id, rng
        self._layout = rng.choice([self._debezium, self._flattened, self._plain])
        self._now = MARCH_4_MS
        self._text, self._hidden, self._edited_at = None, {}, None
        self.standing = {}

    def step(self):
        """Does something to the post, and returns the records that tell of it."""
        rng = self._rng
        self._now += rng.choice([0, 1, 5_000])
        if self._text is None:
            act = "create"
        else:
            act = rng.choice(["show", "delete"] if self._hidden else ["edit", "edit", "like", "hide", "delete"])
        if act in ("create", "edit"):
            self._text = rng.choice(list(TEXTS))
            times = [self._now, self._now / 1000, "2200-01-01T00:00:00Z"]
            self._edited_at = rng.choice(times) if act == "edit" else None
        self._hidden = rng.choice([{"deleted_at": self._now}, {"visibility": "private"}]) if act == "hide" else {}
        if act in ("hide", "delete"):
            self.standing = {term: True for term in self.standing if term == ALARM}
        else:
            # A new post says nothing of the one that had its id before.
            earlier = self.standing if act == "create" or not self._is_told_as_an_edit() else {}
            self.standing = earlier | dict.fromkeys(TEXTS[self._text], False)
        records = self._layout(
            {"create": "c", "delete": "d"}.get(act, "u"), {"id": self.id, "text": self._text} | self._hidden
        )
        self._text = None if act == "delete" else self._text
        return records

    def _is_told_as_an_edit(self):
        return self._layout != self._plain or self._edited_at

    def _debezium(self, operation, row):
        change = {"op": operation, "before": None, "after": row, "source": {"ts_ms": self._now}}
        return [change | {"after": None}, None] if operation == "d" else [change]

    def _flattened(self, operation, row):
        return [None if operation == "d" else row | {"__op": operation}]

    def _plain(self, operation, row):
        return [{"id": self.id, "__deleted": True} if operation == "d" else row | {"edited_at": self._edited_at}]


@pytest.mark.parametrize("seed", [2, 7, 15])
def test_any_life_of_a_post_leaves_all_three_as_the_platform_is(seed, store, tmp_path):
    rng, platform = random.Random(seed), Platform(AlarmScorer())
    rows = [Row(f"p{number}", rng) for number in range(60)]
    for row in rng.choices(rows, k=400):
        platform.send(*row.step(), key=row.id)
    # A service that is killed reads a stretch again.
    effects, read = platform.effects, []
    for start in range(0, len(effects), 25):
        read += effects[max(0, start - rng.choice([0, 0, 80])) : start + 25]
    expected = {(row.id, term): is_gone for row in rows for term, is_gone in row.standing.items()}

    desk = Desk(store)
    desk.flags.add((effect, time.time()) for effect in read)
    at_desk = desk.database.query("SELECT post_id, term, deleted IS NOT NULL FROM flags WHERE waiting")
    assert {(post_id, term): is_gone for post_id, term, is_gone in at_desk} == expected

    sink, ledger = ListeningSink(), NoticeLedger(tmp_path / "ledger.sqlite")
    while read:
        forward(sink, ledger, read[: (size := rng.choice([1, 5, 40]))], min_priority=0)
        read = read[size:]
    last = {notice.flag.flag_id: notice for notice in sink.notices}.values()
    at_receiver = {
        (each.flag.post_id, each.flag.term): bool(each.retraction) for each in last if each.kind != "withdrawn"
    }
    assert at_receiver.items() <= expected.items()
    assert {post_id for post_id, _ in at_receiver} == {post_id for post_id, _ in expected}
    assert all(each.flag.sentence for each in sink.notices if each.kind == "raised")

    with temporary_worksheet() as rejudged:
        for effect in rng.sample(effects, len(effects)):
            rejudged.add_found("side", effect) if isinstance(effect, Flag) else rejudged.add_retraction(effect)
        flags = (sides["side"] for sides in rejudged.found())
        assert {(flag.post_id, flag.term) for flag in flags if flag} == expected.keys()


def edit(text):
    return {"id": "1", "text": text, "edited_at": MARCH_4_MS}


DELETE = {"id": "1", "__deleted": True}


@pytest.mark.parametrize("edited", ["a fine day", "some weed", f"I will {ALARM}"])
def test_a_post_made_anew_is_flagged_though_it_overtakes_the_delete(edited, tmp_path):
    platform = Platform(AlarmScorer())
    steps = [platform.send(record) for record in (edit(edited), DELETE, {"id": "1", "text": "some weed"})]
    expected = sorted({"weed"} | TEXTS[edited])
    for number, order in enumerate(permutations(steps)):
        desk = Desk(FeedbackStore(Database(tmp_path / f"desk{number}")))
        sink, ledger = ListeningSink(), NoticeLedger(tmp_path / f"ledger{number}")
        for effects in order:
            desk.flags.add((effect, time.time()) for effect in effects)
            forward(sink, ledger, effects, min_priority=0)
        assert sorted(desk.database.column("SELECT term FROM flags WHERE waiting")) == expected
        last = {term: kind for kind, term in sink.told}
        assert sorted(term for term, kind in last.items() if kind != "withdrawn") == expected


@pytest.mark.parametrize("ending", ["erased", "deleted", "expired"])
def test_an_original_that_comes_after_its_edit_never_stands_and_leaves_no_text(ending, tmp_path, monkeypatch):
    def has_text():
        desk.tidy(30)
        ledger.forget_old(30)
        ledger.drop_old_pages()
        return [b"zanzibar" in (tmp_path / name).read_bytes() for name in ("desk", "ledger")]

    def take(effects):
        desk.flags.add((effect, time.time()) for effect in effects)
        forward(sink, ledger, effects, min_priority=0)

    platform, store = Platform(AlarmScorer()), FeedbackStore(Database(tmp_path / "desk"))
    desk, sink, ledger = Desk(store), ListeningSink(), NoticeLedger(tmp_path / "ledger")
    take(platform.send(edit("a fine day"), {"id": "1", "text": "weed from zanzibar", "author_id": "a"}))
    assert has_text() == [True, True]
    if ending == "erased":
        erasures = [Erasure(author_id="a", erased_at=datetime.now(UTC))]
        store.add(erasures)
        ledger.erase(erasures)
    elif ending == "deleted":
        take(platform.send(DELETE))
    else:
        monkeypatch.setattr(held_flags, "HOLD_SECONDS", -1)
    assert (has_text(), sink.told, desk.database.query("SELECT * FROM posts")) == ([False, False], [], [])


@pytest.mark.parametrize(("key", "stands"), [("5", []), (None, []), ("7", ["weed"]), ('{"user_id": 7}', ["weed"])])
def test_a_tombstone_withdraws_nothing_from_a_post_that_came_under_another_key(key, stands):
    platform = Platform(AlarmScorer())
    platform.send({"id": 5, "author_id": 7, "text": "some weed"}, key=key)
    platform.send(None, key="5")
    assert platform.standing() == stands
    platform.send({"id": 5, "__deleted": True}, key="5")
    assert platform.standing() == []


@pytest.mark.parametrize(("author", "stands"), [("[deleted]", []), ("a", ["weed"])])
def test_to_type_reddits_mark_of_a_delete_shields_no_later_edit(author, stands):
    platform, comment = Platform(AlarmScorer()), {"id": "c", "link_id": "t3_p", "author": "a", "edited": False}
    platform.send(comment | {"body": "[deleted]", "author": author}, comment | {"body": "some weed", "edited": 1.7e9})
    assert platform.standing() == stands
