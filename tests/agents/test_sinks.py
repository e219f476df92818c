"""One contract for every sink, and then what is each one's own."""

import ast
import json
import ssl
import time
import uuid
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from dateutil import parser

from jointedi_agents.forward import receiver as receiving
from jointedi_agents.forward.settings import SinkName, SinkSettings
from jointedi_agents.forward.sink import DoubtfulFailure, Notice, Refused
from jointedi_agents.forward.sinks import open_sink
from jointedi_agents.kafka.connection import admin_client
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_bench.process import free_port
from jointedi_core.errors import JointEDIError, Unavailable, UsageError
from jointedi_core.retraction import Retraction
from tests.doubles import flag_of
from tests.receivers import SECRET, CoopStandIn, OzoneStandIn, Trickler, WebhookStandIn

POST = "at://did:plc:bbbbbbbbbbbbbbbbbbbbbbbb/app.bsky.feed.post/3kq2x"
CID = "bafyreigh2akiscaildcqabsyg3dfr6chu3fgpregiymsck7e7aqa4s52zy"
TEXT = 'private words: "weed"\r\nX-Evil: 1 叶子 🌱'
FLAG = flag_of(POST, TEXT.replace("\r\n", " "), author_id="7", platform_ids={"cid": CID})
RAISED = Notice(replace(FLAG, sentence=TEXT), None, 1_772_618_400.5)
WITHDRAWN = Notice(FLAG, Retraction(post_id=POST, reason="deleted", revision=2), 1_772_618_460, "withdrawn")
STAND_INS = {"webhook": WebhookStandIn, "coop": CoopStandIn, "ozone": OzoneStandIn}
speaks_http = pytest.mark.parametrize("receiver", STAND_INS, indirect=True)


class OspreyTopic:
    """Reads as Osprey's KafkaInputStream does. Osprey itself is on no package index."""

    def __init__(self, broker):
        self.settings = {"sink": "osprey", "osprey_broker": broker, "osprey_topic": f"osprey-{uuid.uuid4().hex}"}
        shape = {"num_partitions": 1, "replication_factor": 1, "configs": {"max.message.bytes": "5000"}}
        with admin_client(KafkaSettings(broker=broker)) as admin:
            admin.create_topics({self.settings["osprey_topic"]: shape})
            admin.wait_for_topics([self.settings["osprey_topic"]])

    @property
    def taken(self):
        messages = read_topic(self.settings["osprey_broker"], self.settings["osprey_topic"])
        actions = [json.loads(message.value()) for message in messages]
        for action in actions:
            assert parser.parse(action["send_time"]).tzinfo
            assert 0 < int(action["data"]["action_id"]) < 2**63
            assert isinstance(action["data"]["data"], dict)
        return actions


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.service] * (name == "osprey")) for name in get_args(SinkName)]
)
def receiver(request):
    if request.param == "osprey":
        yield OspreyTopic(request.getfixturevalue("kafka").address)
    else:
        with STAND_INS[request.param]() as stand_in:
            yield stand_in


def sink_for(receiver, **changes):
    return closing(open_sink(SinkSettings(**receiver.settings | changes), KafkaSettings()))


@contextmanager
def raises_discreetly(kind):
    with pytest.raises(JointEDIError) as caught:
        yield caught
    assert type(caught.value) is kind
    assert [each for each in (SECRET, "path-secret", "private words") if each in str(caught.value)] == []


def test_it_is_checked_in_silence_and_delivers_a_flag_and_its_withdrawal(receiver):
    with sink_for(receiver) as sink:
        assert sink.check()
        assert receiver.taken == []
        notices = [RAISED, WITHDRAWN] if sink.takes_withdrawals else [RAISED]
        for notice in notices:
            sink.send(notice)
    taken = receiver.taken
    assert [POST in json.dumps(each) and FLAG.flag_id in json.dumps(each) for each in taken] == [True] * len(notices)


def test_a_notice_that_is_sent_again_is_the_same(receiver):
    with sink_for(receiver) as sink:
        sink.send(RAISED)
        sink.send(RAISED)
    assert len(set(map(json.dumps, receiver.taken))) == 1


def test_a_refusal_costs_one_notice(receiver):
    receiver.refuses = lambda body: b"unwanted" in body
    with sink_for(receiver) as sink:
        with raises_discreetly(Refused):
            sink.send(replace(RAISED, flag=replace(FLAG, meaning="unwanted" * 1000)))
        sink.send(RAISED)
    assert len(receiver.taken) == 1


def test_a_receiver_that_is_away_is_unavailable(receiver):
    nowhere = f"127.0.0.1:{free_port()}"
    with sink_for(receiver, forward_url=f"http://{nowhere}/path-secret", osprey_broker=nowhere) as sink:  # noqa: SIM117
        with raises_discreetly(Unavailable):
            sink.send(RAISED)


def test_wrong_settings_are_no_notices_fault(receiver):
    wrong = {"forward_secret": "whsec_" + "A" * 44, "osprey_topic": "none"}
    # Coop answers the same while its database is away.
    kind = Unavailable if isinstance(receiver, CoopStandIn) else JointEDIError
    with sink_for(receiver, **wrong) as sink, raises_discreetly(kind):
        sink.send(RAISED)


@speaks_http
@pytest.mark.parametrize(
    ("status", "kind"),
    [(429, Unavailable), (503, Unavailable), (500, DoubtfulFailure), (403, DoubtfulFailure), (404, JointEDIError)],
)
def test_what_each_status_means(receiver, status, kind):
    with sink_for(receiver) as sink:
        receiver.failure = status, {"quote": TEXT}
        with raises_discreetly(kind):
            sink.send(RAISED)
        receiver.failure = None
        sink.send(RAISED)
    assert len(receiver.taken) == 1


@speaks_http
def test_posts_go_nowhere_else_and_never_in_clear(receiver):
    with WebhookStandIn() as elsewhere, sink_for(receiver) as sink:
        receiver.failure = 307, {}, ("Location", elsewhere.url)
        with raises_discreetly(JointEDIError):
            sink.send(RAISED)
    assert elsewhere.requests == 0
    with pytest.raises(JointEDIError, match="in clear"):
        sink_for(receiver, forward_url="http://receiver.invalid")
    with pytest.raises(UsageError, match="needs --forward-url, --forward-secret"):
        sink_for(receiver, forward_url=None, forward_secret=None)


@pytest.mark.parametrize(
    "pause",
    ["60", time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 86_400))],
    ids=["seconds", "date"],
)
def test_retry_after_is_obeyed(pause):
    with WebhookStandIn() as receiver, sink_for(receiver) as sink:
        receiver.failure = 429, {}, ("Retry-After", pause)
        for _ in range(2):
            with raises_discreetly(Unavailable):
                sink.send(RAISED)
    assert receiver.requests == 1


def test_https_needs_a_certificate_that_is_trusted(certificates):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificates / "server.pem", certificates / "server.key")
    receiver = WebhookStandIn()
    receiver.settings["forward_url"] = receiver.settings["forward_url"].replace("http:", "https:")
    receiver.start(tls)
    with sink_for(receiver) as sink, pytest.raises(Unavailable, match="not trusted"):
        sink.send(RAISED)
    with sink_for(receiver, forward_ca=certificates / "ca.pem") as sink:
        sink.send(RAISED)
    receiver.stop()
    assert len(receiver.taken) == 1


def test_a_webhook_gets_the_whole_flag_and_needs_a_strong_secret():
    with WebhookStandIn() as receiver, sink_for(receiver) as sink:
        sink.send(RAISED)
        sink.send(WITHDRAWN)
    raised, withdrawn = receiver.taken
    assert (raised["type"], raised["timestamp"]) == ("flag.raised", "2026-03-04T10:00:00.500Z")
    assert raised["data"] == json.loads(RAISED.flag.to_json()) | {"others": [], "reason": None, "cause": None}
    assert (withdrawn["type"], withdrawn["data"]["reason"]) == ("flag.withdrawn", "deleted")
    assert raised["id"] != withdrawn["id"]
    with pytest.raises(UsageError, match="24 bytes"):
        sink_for(receiver, forward_secret="hunter2")


def test_coop_gets_the_fields_of_its_item_type():
    shape = "{body: sentence, owner: {id: author_id, typeId: 'user-type'}}"
    with CoopStandIn() as receiver, sink_for(receiver, coop_data=shape) as sink:
        sink.send(RAISED)
    assert receiver.taken[0]["reportedItem"]["data"] == {"body": TEXT, "owner": {"id": "7", "typeId": "user-type"}}
    with pytest.raises(UsageError, match="JMESPath"):
        sink_for(receiver, coop_data="{body")
    with sink_for(receiver, coop_data="sentence") as sink, raises_discreetly(Refused):
        sink.send(RAISED)


@pytest.mark.parametrize(
    ("receiver", "setting", "value"),
    [("coop", "coop_item_type", "x"), ("ozone", "ozone_labeler", "did:plc:other"), ("ozone", "ozone_reason", "x")],
    indirect=["receiver"],
)
def test_a_setting_that_the_receiver_answers_with_400_is_named_and_sets_nothing_aside(receiver, setting, value):
    with sink_for(receiver, **{setting: value}) as sink, raises_discreetly(JointEDIError) as caught:
        sink.send(RAISED)
    assert f"check --{setting.replace('_', '-')}" in str(caught.value)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n", b"HTTP/1.1 200 OK\r\nX: "])
def test_a_receiver_that_trickles_holds_nothing_up(start, monkeypatch):
    is_answered = start.endswith(b"\n")
    monkeypatch.setattr(receiving, "ANSWER_SECONDS", 60 if is_answered else 0.3)
    with Trickler(start) as receiver, sink_for(receiver) as sink:  # noqa: SIM117
        with nullcontext() if is_answered else raises_discreetly(Unavailable):
            sink.send(RAISED)
    assert receiver.requests == 1


def test_the_osprey_rule_requires_only_what_every_notice_has():
    rule = (Path(__file__).parents[2] / "deploy/osprey/jointedi.sml").read_text()
    calls = [node for node in ast.walk(ast.parse(rule)) if isinstance(node, ast.Call)]
    reads = [{each.arg: each.value for each in call.keywords} for call in calls]
    paths = [each["path"].value.removeprefix("$.") for each in reads if "path" in each]
    assert all(each["required"].value is False for each in reads if "path" in each)
    assert len(paths) > 3
    assert set(paths) <= RAISED.data.keys() == WITHDRAWN.data.keys()


def test_ozone_only_reports_and_comments_and_signs_in_again_when_it_must():
    with OzoneStandIn() as receiver, sink_for(receiver) as sink:
        sink.send(RAISED)
        sink.send(RAISED)
        receiver.token = "expired"
        sink.send(WITHDRAWN)
        with raises_discreetly(Refused):
            sink.send(replace(RAISED, flag=flag_of("1", "weed")))
        with sink_for(receiver, ozone_labeler="did:plc:other") as other, pytest.raises(JointEDIError, match="labeler"):
            other.check()
    assert [each["event"]["$type"].partition("#")[2] for each in receiver.taken] == [
        "modEventReport",
        "modEventComment",
    ]
    assert receiver.sign_ins == 3
    without_cid = receiver.taken[0] | {"subject": {"$type": "com.atproto.repo.strongRef", "uri": POST}}
    with pytest.raises(ValueError, match="cid"):
        receiver.lexicons.validate("tools.ozone.moderation.emitEvent", "input", without_cid)
