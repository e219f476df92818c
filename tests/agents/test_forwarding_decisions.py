"""Decisions on their way to a receiver: first with no broker, and then from the desk through the real commands."""

from datetime import UTC, datetime
from threading import Event

import pytest

from jointedi_agents.forward.check import check_forwarding
from jointedi_agents.forward.decisions.forwarder import DecisionForwarder
from jointedi_agents.forward.decisions.ledger import DecisionLedger
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import Refused
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import as_messages
from jointedi_agents.kafka.sending import send_all
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of
from jointedi_bench.cluster import json_lines
from jointedi_bench.process import free_port
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import key_of
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure
from tests.desk import Client, numbers
from tests.doubles import flag_of
from tests.receivers import WebhookStandIn


def decision(post_id, action, **fields):
    said = {"sequence": 1, "change": "decided", "reviewer": "ana", "decision_id": "d", "decided_at": 1000}
    return PostDecision(id=key_of(post_id, action).hex(), post_id=post_id, action=action, **said | fields)


@pytest.fixture
def ledger(tmp_path):
    return DecisionLedger(tmp_path / "decisions.sqlite")


def delivered(ledger, refusing=()):
    told = []

    class Sink:
        def send_decision(self, decision):
            if decision.action in refusing:
                raise Refused("no")
            told.append((decision.post_id, decision.action))

    DecisionForwarder(Sink(), ledger, "test", Event()).deliver()
    return told


def test_people_at_risk_go_first_each_post_keeps_its_order_and_repeats_are_dropped(ledger):
    records = [decision("1", "remove"), decision("2", "leave"), decision("2", "reach_out", urgency="at_risk")]
    records.append(decision("3", "reach_out", urgency="at_risk"))
    ledger.take(records * 2)
    assert delivered(ledger) == [("3", "reach_out"), ("1", "remove"), ("2", "leave"), ("2", "reach_out")]
    ledger.take(records)
    assert delivered(ledger) == []


def test_a_refused_removal_is_replayed_unless_its_undo_has_been_delivered(ledger):
    ledger.take([decision("1", "remove"), decision("2", "remove"), decision("1", "withdrawn")])
    assert delivered(ledger, refusing=["remove"]) == [("1", "withdrawn")]
    assert (ledger.make_refused_due(), delivered(ledger)) == (1, [("2", "remove")])


def test_doctor_tells_of_a_refused_decision(tmp_path):
    with WebhookStandIn() as receiver:
        settings = SinkSettings(**receiver.settings, forward_dir=tmp_path)
        (ledger := DecisionLedger(settings.decision_ledger_path)).take([decision("1", "remove")])
        assert "answers" in check_forwarding(settings, KafkaSettings())
        delivered(ledger, refusing=["remove"])
        with pytest.raises(JointEDIError, match="refused 1"):
            check_forwarding(settings, KafkaSettings())


def test_what_is_erased_is_not_sent_and_is_in_no_file(ledger, tmp_path):
    ledger.take([decision("post-77", "remove"), decision("kept", "remove")])
    ledger.erase(Erasure(erased_at=datetime.now(UTC), **each) for each in ({"post_id": "post-77"}, {"author_id": "a"}))
    ledger.take([decision("post-78", "remove", author_id="a")])
    assert (delivered(ledger), ledger.drop_old_pages()) == ([("kept", "remove")], True)
    assert not any(b"post-7" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_removal_reaches_a_webhook_once_through_an_outage_and_its_undo_follows(cluster):
    (rules := cluster.folder / "rules.csv").write_text("rule,areas,reference\nNo drug sales,drugs,Terms 4.2\n")
    cluster.send([(b"1", b'{"id": "1", "title": "A warning", "text": "weed for sale"}')])
    with consumer_client(cluster.kafka) as consumer:
        ends = consumer.end_offsets(partitions_of(consumer, cluster.topics.posts_topic))
    source = {"topic": cluster.topics.posts_topic, "partition": max(ends, key=ends.get).partition, "offset": 0}
    flag = flag_of("1", "weed for sale", "offer", source=source)
    send_all(cluster.kafka, cluster.topics.flags_topic, [(b"1", flag.to_json())])
    desk = cluster.start("review", "--port", port := free_port(), "--rules", rules, ready_when="Review page ready")
    ana = Client(f"http://127.0.0.1:{port}").sign_in("ana")
    desk.wait_for(ana.next)
    ((_, (title,)),) = ana("other-fields", flags=numbers(ana.next()))["posts"]
    assert title["text"] == "A warning"

    with WebhookStandIn() as receiver:

        def told():
            return [each for each in receiver.taken if each["type"].startswith("decision.")]

        cluster.settings |= receiver.settings | {"forward_decisions": "true", "min_priority": 1}
        receiver.failure = 503, {}
        service = cluster.start("forward", ready_when="Forwarder ready")
        ana.decide(ana.next(), action="removed", rule="No drug sales")
        service.wait_for(lambda: receiver.requests > 1)
        service.kill()
        receiver.failure = None
        service.start().wait_for(told)
        # As the desk does if it dies before Kafka's answer.
        send_all(cluster.kafka, cluster.topics.decisions_topic, as_messages([PostDecision(**told()[0]["data"])]))
        ana.undo()
        service.wait_for(lambda: len(told()) >= 2)
        assert service.stop() == 0
    assert [(each["type"], each["data"]["reference"], each["data"]["previous_action"]) for each in told()] == [
        ("decision.remove", "Terms 4.2", None),
        ("decision.withdrawn", None, "remove"),
    ]
    exported = json_lines(cluster.command("feedback", "export", "--records", "decisions").stdout)
    assert exported == [each["data"] for each in told()]
