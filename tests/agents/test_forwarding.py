"""What a receiver is told: first with no broker, and then through the real command."""

import json
import time
import urllib.error
import urllib.request
from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations
from threading import Event

import pytest

from jointedi_agents.forward.forwarder import Forwarder
from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.forward.sink import DoubtfulFailure, Refused
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import as_messages
from jointedi_agents.kafka.sending import send_all
from jointedi_agents.kafka.topics import partitions_of
from jointedi_agents.service.retrying import Stopped
from jointedi_bench.cluster import json_lines, scrape
from jointedi_bench.process import free_port
from jointedi_core.errors import Unavailable
from jointedi_core.feedback.records import Erasure
from jointedi_core.retraction import Retraction
from tests.brokerless import Platform
from tests.doubles import FixedScorer, flag_of
from tests.forwarding import ListeningSink, forward
from tests.lives import LIVES, TERMS
from tests.receivers import SECRET, CoopStandIn, Trickler, WebhookStandIn


@pytest.fixture
def ledger(tmp_path):
    return NoticeLedger(tmp_path / "ledger.sqlite")


def offer(post_id, text="private words, weed for sale"):
    return flag_of(str(post_id), text, "offer")


def deletion(post_id):
    return Retraction(post_id=str(post_id), reason="deleted", revision=2)


def steps_of(life):
    platform = Platform(FixedScorer(stance="offer"))
    return [platform.send(record) for record in LIVES[life]]


@pytest.mark.parametrize("life", LIVES)
def test_a_posts_life_is_told_once_however_often_it_is_read(life, ledger):
    sink = ListeningSink()
    for effects in steps_of(life) * 2:
        forward(sink, ledger, effects)
    assert sink.told == [(kind, term) for term in TERMS for kind in ("raised", "withdrawn")]


def test_in_any_order_only_the_latest_version_stands(tmp_path):
    for number, order in enumerate(permutations(steps_of("bluesky")[:3])):
        sink, ledger = ListeningSink(), NoticeLedger(tmp_path / str(number))
        for effects in order:
            forward(sink, ledger, effects)
        assert [term for term, kind in {term: kind for kind, term in sink.told}.items() if kind == "raised"] == [
            "molly"
        ]


def test_an_edit_that_is_undone_raises_the_flag_again(ledger):
    sink, flag = ListeningSink(), offer(1)
    for record in (flag, Retraction(post_id="1", reason="edited", revision=1), replace(flag, revision=3)):
        forward(sink, ledger, [record])
    assert [kind for kind, _ in sink.told] == ["raised", "withdrawn", "raised"]


def test_what_the_receiver_has_no_use_for_is_left_out(ledger):
    sink = ListeningSink()
    low, sample = flag_of("1", "weed", "mention"), replace(offer(2), type="sample")
    forward(sink, ledger, [low, sample, offer(3), deletion(3), deletion("never flagged")])
    forward(sink, ledger, [deletion(1)])
    assert sink.told == []
    sink.takes_withdrawals = False
    forward(sink, ledger, [offer(4)])
    forward(sink, ledger, [deletion(4)])
    assert sink.told == [("raised", "weed")]


def test_a_refused_flag_waits_for_a_replay_unless_its_post_is_deleted(ledger, tmp_path):
    sink = ListeningSink()
    sink.failure = lambda notice: Refused("No.", "said so")
    forward(sink, ledger, [offer(1), offer(2), offer(3)])
    forward(sink, ledger, [deletion(1), offer(2)])
    assert [(notice.flag.post_id, why) for notice, why in ledger.refused()] == [
        ("2", "No. said so"),
        ("3", "No. said so"),
    ]
    sink.failure = lambda notice: Refused("No.") if notice.flag.post_id == "3" else None
    assert ledger.make_refused_due() == 2
    forward(sink, ledger, [])
    assert (sink.told, ledger.discard_refused(), ledger.count_refused()) == ([("raised", "weed")], 1, 0)
    assert [path.name for path in tmp_path.iterdir() if b"private words" in path.read_bytes()] == []


def test_a_flag_that_breaks_the_receiver_is_set_aside_in_the_end(ledger, monkeypatch):
    monkeypatch.setattr("jointedi_agents.forward.attempts.DOUBT_SECONDS", 0.1)
    sink = ListeningSink()
    sink.failure = lambda notice: DoubtfulFailure("HTTP 500") if notice.flag.post_id == "1" else None
    forward(sink, ledger, [offer(1), offer(2)])
    assert (len(sink.told), ledger.count_refused()) == (1, 1)


def test_a_new_flag_does_not_inherit_the_doubt_of_a_withdrawn_one(ledger, monkeypatch):
    monkeypatch.setattr("jointedi_agents.forward.attempts.DOUBT_SECONDS", 0.1)
    sink = ListeningSink(takes_withdrawals=False)
    forwarder = Forwarder(sink, ledger, ForwardSettings(sink="webhook"), Event())
    edit = Retraction(post_id="1", reason="edited", revision=1)
    sink.failure = lambda _: forwarder.take([edit]) or DoubtfulFailure("HTTP 500")
    forwarder.take([offer(1)])
    forwarder.deliver()

    failures = iter([DoubtfulFailure("HTTP 500")])
    sink.failure = lambda _: next(failures, None)
    forwarder.take([replace(offer(1, "more weed for sale"), revision=3)])
    forwarder.deliver()
    assert (sink.told, ledger.count_refused()) == ([("raised", "weed")], 0)


def test_what_is_due_outlasts_a_stop_and_any_age(ledger):
    sink, stopping = ListeningSink(), Event()
    forward(sink, ledger, [offer(1)])
    sink.failure = lambda notice: stopping.set() or Unavailable("away")
    with pytest.raises(Stopped):
        forward(sink, ledger, [offer(2)], stopping)
    ledger.forget_old(keep_days=0)
    forward(sink := ListeningSink(), ledger, [])
    forward(sink, ledger, [deletion(1)])
    assert sink.told == [("raised", "weed")]


def alarm(post_id, **post):
    return flag_of(str(post_id), "private words, I will unalive tonight", "at_risk", **post)


def files_with_text(folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and b"private words" in path.read_bytes()]


def test_a_post_has_one_notice_until_its_text_or_its_urgency_changes(ledger):
    sink, platform = ListeningSink(), Platform(FixedScorer(stance="offer"))

    def send(text, **more):
        return platform.send({"id": "1", "text": text, "__op": "u"} | more)

    retraction, *flags = send("weed, coke and molly")
    forward(sink, ledger, [retraction, flags[0], replace(flags[1], priority=0.87)])
    forward(sink, ledger, flags[2:])
    for effect in [effect for likes in range(10) for effect in send("weed, coke and molly", likes=likes)]:
        forward(sink, ledger, [effect])
    assert (sink.told, [flag.term for flag in sink.notices[0].others]) == ([("raised", "coke")], ["weed"])
    forward(sink, ledger, effects := send("weed, coke and molly!"))
    forward(sink, ledger, [replace(alarm(1), source=effects[0].source, revision=1)])
    assert sink.told[1:] == [("withdrawn", "coke"), ("raised", "weed"), ("raised", "unalive")]


def test_the_most_urgent_goes_first_even_while_another_keeps_failing(ledger):
    sink = ListeningSink()
    flags = [replace(offer(number), priority=priority) for number, priority in enumerate((0.6, 1.0, 0.7, 0.7))]

    def fail_until_the_alarm_is_in(notice):
        if notice.flag.post_id == "bad" and not sink.told:
            ledger.take([replace(alarm("late"), priority=0.9)])
            return DoubtfulFailure("HTTP 500")
        return None

    sink.failure = fail_until_the_alarm_is_in
    forward(sink, ledger, [*flags, alarm("bad")])
    assert [notice.flag.post_id for notice in sink.notices] == ["late", "bad", "1", "2", "3", "0"]


def test_a_delete_marks_an_alarm_and_only_an_erasure_withdraws_it(ledger, tmp_path):
    sink = ListeningSink()
    forward(sink, ledger, [alarm("sent"), alarm("unsent"), deletion("unsent")])
    forward(sink, ledger, [deletion("sent"), deletion("sent")])
    forward(sink, ledger, [Erasure(post_id="sent", erased_at=1), alarm("sent")])
    assert [(each.flag.post_id, each.kind, each.data["reason"], each.data["cause"]) for each in sink.notices] == [
        ("sent", "raised", None, None),
        ("unsent", "raised", "deleted", None),
        ("sent", "post_deleted", "deleted", None),
        ("sent", "withdrawn", "deleted", "erased"),
    ]
    assert "may still be at risk" in sink.notices[2].summary


def test_a_summary_names_no_term_where_there_is_none(ledger):
    sink, sentence = ListeningSink(), replace(alarm(1), term="(no term)", meaning="a person may be at risk")
    forward(sink, ledger, [sentence, offer(1)])
    assert sink.notices[0].summary.startswith("JointEDI reads a sentence as: a person may be at risk. Area self_harm")
    assert sink.notices[0].summary.endswith('Also flagged: "weed".')


@pytest.mark.parametrize("is_refused", [True, False])
def test_what_is_erased_on_its_way_leaves_no_text_and_does_not_stand(ledger, tmp_path, is_refused):
    def erase_meanwhile(notice):
        ledger.erase([Erasure(author_id="a", erased_at=datetime.now(UTC))])
        return Refused("No.", notice.flag.sentence) if is_refused else None

    sink = ListeningSink()
    sink.failure = erase_meanwhile
    forward(sink, ledger, [alarm(1, author_id="a"), alarm(2, author_id="a")])
    ledger.drop_old_pages()
    assert [kind for kind, _ in sink.told] == ([] if is_refused else ["raised", "withdrawn"])
    assert (files_with_text(tmp_path), ledger.count_refused(), ledger.seconds_at_risk()) == ([], 0, 0)


def publish(cluster, *records):
    send_all(cluster.kafka, cluster.topics.flags_topic, [(each.post_id.encode(), each.to_json()) for each in records])


def probe(port, path):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{port}/{path}").status
    except urllib.error.HTTPError as error:
        return error.code


def outage(cluster, seconds):
    """Flags arrive while the receiver is down, and the forwarder is killed in the midst of it."""
    port = free_port()
    with WebhookStandIn() as receiver:
        cluster.settings |= receiver.settings
        publish(cluster, offer("before"))
        service = cluster.start("forward", "--metrics-port", port, ready_when="Forwarder ready")
        service.wait_for(lambda: receiver.taken)
        receiver.stop()
        back_at = time.monotonic() + seconds
        publish(cluster, *map(offer, range(100)), deletion("before"))
        service.wait_for(lambda: probe(port, "ready") == 503)
        assert probe(port, "live") == 200
        service.kill()
        publish(cluster, *map(offer, range(50, 200)))
        service.start()
        service.wait_for(lambda: scrape(port)["jointedi_forward_lag_records"] >= 251 and time.monotonic() > back_at)
        receiver.start()
        service.wait_for(lambda: scrape(port)["jointedi_forward_lag_records"] == 0)
        assert (probe(port, "ready"), scrape(port)["jointedi_forwarded_total/delivered"]) == (200, 201)
        assert service.stop() == 0
    told = sorted((each["type"], each["data"]["post_id"]) for each in receiver.taken)
    assert told == sorted([("flag.withdrawn", "before"), *(("flag.raised", str(n)) for n in ["before", *range(200)])])
    assert [each for each in (SECRET, "path-secret", "private words") if each in service.output()] == []


def test_a_receiver_that_is_down_loses_nothing(cluster):
    outage(cluster, seconds=1)


def test_refusals_are_listed_and_replayed_and_a_wrong_secret_loses_nothing(cluster):
    with WebhookStandIn() as receiver:
        cluster.settings |= receiver.settings
        publish(cluster, offer("old"))
        wrong = "--forward-secret", "whsec_" + "A" * 44
        service = cluster.start("forward", "--from", "latest", *wrong, ready_when="Forwarder ready")
        assert "Another forwarder" in cluster.command("forward", check=False).stderr
        publish(cluster, offer("bad"), offer("good"))
        service.wait_for(lambda: not service.running)
        assert "check JOINTEDI_FORWARD_SECRET" in service.output()
        receiver.refuses = lambda body: b'"bad"' in body
        service = cluster.start("forward", "--from", "latest", ready_when="Forwarder ready")
        service.wait_for(lambda: receiver.taken and "Set aside" in service.output())
        (refused,) = json_lines(cluster.command("refused", "list").stdout)
        assert (refused["data"]["post_id"], "we do not like" in refused["refusal"]) == ("bad", True)
        assert "FAIL  forward  The receiver has refused 1 " in cluster.command("doctor", check=False).stdout
        receiver.refuses = lambda body: False
        cluster.command("refused", "replay")
        service.wait_for(lambda: len(receiver.taken) == 2)
    assert [each["data"]["post_id"] for each in receiver.taken] == ["good", "bad"]
    assert "we do not like" not in service.output()


def test_erased_text_is_not_sent_and_is_in_no_file_after_a_kill(cluster):
    def erase_by_topic(post_id):
        erasure = Erasure(post_id=post_id, erased_at=datetime.now(UTC))
        send_all(cluster.kafka, cluster.topics.feedback_topic, as_messages([erasure]))

    port = free_port()
    with WebhookStandIn() as receiver:
        cluster.settings |= receiver.settings
        receiver.refuses = lambda body: b'"refused' in body
        erase_by_topic("early")
        publish(cluster, offer("early"), offer("sent"), alarm("refused 1"))
        service = cluster.start("forward", "--metrics-port", port, ready_when="Forwarder ready")
        service.wait_for(lambda: receiver.taken and scrape(port)["jointedi_refused_notices"] == 1)
        assert scrape(port)["jointedi_undelivered_at_risk_seconds"] > 0
        erase_by_topic("refused 1")
        service.wait_for(lambda: not files_with_text(cluster.folder))
        receiver.stop()
        publish(cluster, offer("waiting"))
        service.wait_for(lambda: files_with_text(cluster.folder))
        service.kill()
        cluster.command("feedback", "erase", "--post", "waiting")
        assert files_with_text(cluster.folder) == []
        receiver.start()
        publish(cluster, offer("last"))
        service.start().wait_for(lambda: scrape(port)["jointedi_forward_lag_records"] == 0 and receiver.taken[1:])
    assert [each["data"]["post_id"] for each in receiver.taken if each["type"] == "flag.raised"] == ["sent", "last"]


def test_sigterm_ends_it_while_a_receiver_trickles_and_the_notice_is_still_due(cluster):
    with Trickler(b"HTTP/1.1 200 OK\r\nX: ") as receiver:
        cluster.settings |= receiver.settings
        publish(cluster, offer(1))
        service = cluster.start("forward", ready_when="Forwarder ready")
        service.wait_for(lambda: receiver.requests)
        assert (service.stop(), receiver.requests) == (0, 1)
    assert NoticeLedger(cluster.folder / "state/forward-webhook.sqlite").due_since()


def test_coop_gets_the_whole_post_and_its_outage_is_waited_out(cluster):
    text = "a long story, " * 50 + "weed for sale"
    cluster.send([(b"1", json.dumps({"id": "1", "title": "hello", "text": text}).encode())])
    with consumer_client(cluster.kafka) as consumer:
        ends = consumer.end_offsets(partitions_of(consumer, cluster.topics.posts_topic))
    source = {"topic": cluster.topics.posts_topic, "partition": max(ends, key=ends.get).partition, "offset": 0}
    with CoopStandIn() as receiver:
        cluster.settings |= receiver.settings
        receiver.failure = 401, {"errors": []}
        publish(cluster, flag_of("1", text, "offer", source=source), offer("not in Kafka", "weed"))
        service = cluster.start("forward", ready_when="Forwarder ready")
        service.wait_for(lambda: receiver.requests > 1)
        receiver.failure = None
        service.wait_for(lambda: len(receiver.taken) == 2)
    items = {each["reportedItem"]["id"]: each["reportedItem"]["data"]["text"] for each in receiver.taken}
    assert items == {"1": f"{text}\n\nhello", "not in Kafka": "[…] weed […]"}
