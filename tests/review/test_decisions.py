"""Decisions about posts: their records, and the figures and files that come of them."""

import io
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread, Timer

import pandas
import pytest

from jointedi.cli.commands.feedback import ExportSettings, export
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.review.desk import Desk
from jointedi_agents.review.rules import Rule, read_rules
from jointedi_bench.cluster import json_lines
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Erasure
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.records import read_record
from jointedi_core.retraction import Retraction
from jointedi_core.settings import StoreSettings
from tests.desk import Office, numbers
from tests.doubles import flag_of, verdict

DRUGS = Rule(rule="No drug sales", areas="drugs", reference="Terms, 4.2", explanation="It offers a controlled drug.")
RULES = [DRUGS, Rule(rule="No spam")]
REMOVE = {"action": "removed", "rule": DRUGS.rule}


@pytest.fixture
def office(store):
    with Office(store, RULES).serving(lead=["lee"]) as serving:
        yield serving


def story(office):
    return [(each.change, each.action, each.rule) for each in office.decided()]


def correct(client, **said):
    serials = [each["serial"] for each in client("history")["decisions"][0]["verdicts"]]
    return client.change("correct", serials=serials, **said)


def delete(office, post_id):
    office.desk.flags.add([(Retraction(post_id=post_id, reason="deleted", revision=1), time.time())])


def test_a_removal_is_one_record_with_the_facts_and_the_ground_and_none_of_the_text(office, ana):
    office.post("1", "weed and coke from zanzibar", author_id="a", url="https://example.org/1")
    case = ana.next()
    for _ in range(2):
        ana.decide(case, id="same", **REMOVE)
    (decision,) = office.decided()
    assert (decision.action, decision.author_id, decision.url) == ("remove", "a", "https://example.org/1")
    assert (decision.ground, decision.reference, decision.explanation) == ("terms", "Terms, 4.2", DRUGS.explanation)
    assert (decision.automated_detection, decision.automated_decision, decision.reviewer) == (True, False, "ana")
    assert sorted((fact.term, fact.start) for fact in decision.facts) == [("coke", 9), ("weed", 0)]
    assert set(office.said().values()) == {"euphemistic"}
    assert (read_record(decision.to_json()), b"zanzibar" in decision.to_json()) == (decision, False)


@pytest.mark.parametrize("rule", [None, "No such rule"])
def test_a_removal_without_one_of_the_teams_rules_saves_nothing(office, ana, rule):
    office.post("1", "weed")
    assert ana.decide(ana.next(), action="removed", rule=rule).status_code == 409
    assert (office.said(), office.decided()) == ({}, [])


def test_undo_and_corrections_follow_even_once_the_post_is_gone(office, ana):
    office.post("1", "weed", url="https://example.org/1")
    ana.decide(ana.next(), **REMOVE)
    ana.undo()
    ana.decide(ana.next(), action="restricted", rule="No spam")
    delete(office, "1")
    correct(ana, verdict="euphemistic", intent="seek")
    correct(ana, verdict="euphemistic", **REMOVE)
    correct(ana, verdict="literal", action="left up")
    correct(ana, verdict="withdrawn")
    assert story(office) == [
        ("decided", "remove", DRUGS.rule),
        ("undone", "withdrawn", None),
        ("decided", "restrict", "No spam"),
        ("corrected", "remove", DRUGS.rule),
        ("corrected", "leave", None),
        ("corrected", "withdrawn", None),
    ]
    records = office.decided()
    assert [each.previous_action for each in records] == [None, "remove", None, "restrict", "remove", "leave"]
    assert [(each.sequence, each.url) for each in records] == [(n + 1, "https://example.org/1") for n in range(6)]
    assert len({each.id for each in records}) == 6


def test_an_everyday_sense_leaves_a_post_up_only_if_nothing_else_is_held_against_it(office, ana):
    office.post("1", "weed and coke")
    first, second = numbers(case := ana.next())
    ana.decide(case, "literal", flags=[first])
    assert story(office) == []
    ana.decide(case, "literal", flags=[second])
    ana.undo(), ana.undo()
    ana.decide(case, flags=[first], **REMOVE)
    assert ana.next()["posts"][0]["decided"] == "remove"
    ana.decide(case, "literal", flags=[second])
    assert [each.action for each in office.decided()] == ["leave", "withdrawn", "remove"]


def test_undoing_a_second_decision_brings_back_the_first_and_never_a_note_from_elsewhere(office, ana):
    office.post("1", "weed and coke and molly")
    office.store.add([verdict("1", "euphemistic", sentence="weed and coke and molly", action="removed", reviewer="x")])
    first, second = numbers(case := ana.next())
    ana.decide(case, flags=[first], action="restricted", rule="No spam")
    ana.decide(case, flags=[second], action="left up")
    ana.undo(), ana.undo()
    assert story(office)[2:] == [("undone", "restrict", "No spam"), ("undone", "withdrawn", None)]


def test_each_undo_brings_back_the_action_and_the_rule_from_before(office, ana):
    office.post("1", "weed and coke and molly and meth")
    spam = {"action": "removed", "rule": "No spam"}
    case = ana.next()
    for number, said in zip(numbers(case), [REMOVE, spam, {"action": "left up"}, REMOVE], strict=True):
        ana.decide(case, flags=[number], **said)
    for _ in range(4):
        ana.undo()
    brought_back = [("leave", None), ("remove", "No spam"), ("remove", DRUGS.rule), ("withdrawn", None)]
    assert [each[1:] for each in story(office)[4:]] == brought_back


def test_another_tools_note_of_a_removal_does_not_uphold_it(office, ana):
    office.post("1", "weed")
    ana.decide(ana.next(), **REMOVE)
    office.store.add([verdict("1", "euphemistic", sentence="weed", action="removed", reviewer="platform")])
    ana.undo()
    assert story(office)[1:] == [("undone", "withdrawn", None)]


def test_a_verdict_on_an_edited_post_does_not_order_its_removal_again(office, ana):
    office.post("1", "weed for sale")
    ana.decide(ana.next(), **REMOVE)
    office.desk.flags.add([(replace(flag_of("1", "weed the garden"), flag_id="edited", revision=2), time.time())])
    assert ana.decide(ana.next(), "literal").status_code == 200
    assert story(office) == [("decided", "remove", DRUGS.rule)]


@pytest.mark.parametrize("subject", [{"post_id": "post-77"}, {"author_id": "author-88"}])
def test_any_programs_erasure_reaches_decisions_and_they_are_not_sent(office, ana, subject):
    office.post("post-77", "weed", author_id="author-88")
    ana.decide(ana.next(), **REMOVE)
    delete(office, "post-77")
    FeedbackStore(Database(office.store.database.path)).add([Erasure(erased_at=datetime.now(UTC), **subject)])
    office.desk.tidy(30)
    assert (office.decided(), office.desk.post_decisions.backlog()) == ([], (0, 0))
    assert [word for word in (b"post-77", b"author-88") if word in office.files()] == []


def test_a_leads_correction_is_their_own_work_and_no_old_page_overwrites_it(office, ana):
    for number, text in enumerate(["weed", "who likes coke"]):
        office.post(str(number), text)
        ana.decide(ana.next())
    old_page, lee = ana("history")["decisions"][0]["verdicts"][0]["serial"], office.sign_in("lee")
    correct(lee, verdict="unclear")
    correct(lee, verdict="literal")
    assert ana.change("correct", serials=[old_page], verdict="unclear").status_code == 409
    assert correct(ana, verdict="unclear").status_code == 403
    assert office.said()["1", "coke"] == "literal"
    assert {each["name"]: each["today"] for each in lee("team")["people"]} == {"ana": 2, "lee": 2}


def test_a_request_that_was_given_up_is_never_saved_later(office, ana):
    office.post("1", "weed")
    case = ana.next()
    assert [ana.change("abandon", id="late").status_code, ana.decide(case, id="late").status_code] == [409, 409]
    ana.decide(case, id="early")
    assert ana.change("abandon", id="early").json() == {"recorded": 1}


def test_a_cases_age_is_that_of_what_still_waits(office, ana):
    for number, age in enumerate([9000, 60]):
        office.post(str(number), f"cheap weed for everyone {number}", age=age)
    case = ana.next()
    ana.decide(case, flags=numbers(case)[:1])
    assert ana("overview")["areas"][0][2] == ana.next()["since"] > time.time() - 5000
    ana.undo()
    assert ana.next()["since"] == case["since"]


def test_a_stored_cases_age_is_worked_out_again(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "stored-0.2.0/state/feedback.sqlite", tmp_path)
    store = FeedbackStore(Database(Path(path)))
    right = store.database.query("SELECT case_id, since FROM queue")
    store.database.query("UPDATE queue SET since = 1")
    assert Desk(store).database.query("SELECT case_id, since FROM queue") == right != []


def test_pandas_reads_the_exports_and_gives_the_overviews_time_to_decision(office, ana, monkeypatch):
    def exported(records, kind="parquet"):
        monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO()))
        store = StoreSettings(feedback_store=office.store.database.path)
        export(ExportSettings(**{"as": kind, "records": records}), store, KafkaSettings(), TopicSettings())
        output.buffer.seek(0)
        return pandas.read_parquet(output.buffer) if kind == "parquet" else json_lines(output.buffer.read())

    assert len(exported("decisions")) == 0
    texts = ["weed at the station", "who likes coke", "fresh molly, ask me", "got shrooms", "a glock switch"]
    for number, text in enumerate(texts):
        office.post(str(number), text, age=100 * (number + 1) ** 2)
        ana.decide(ana.next(), **REMOVE)
    correct(ana, verdict="euphemistic", action="left up")
    office.post("risk", "soon I will have passed away", "at_risk", age=40)
    ana.decide(ana.next(), action="reached out")
    office.post("undone", "meth is here", age=9000)
    ana.decide(ana.next(), **REMOVE)
    ana.undo()
    delete(office, "0")
    shown = ana("overview")

    latest = exported("decisions").sort_values("sequence").groupby("post_id").tail(1).query("action != 'withdrawn'")
    waits = (latest.first_decided_at - latest.flagged_at).dt.total_seconds().groupby([latest.area, latest.urgency])
    ours = [[*kind, len(each), each.median(), each.quantile(0.9)] for kind, each in waits]
    assert shown["time_to_decision"] == [pytest.approx(row, abs=0.001) for row in ours]
    assert [row[:3] for row in ours] == [["drugs", "urgent", 4], ["self_harm", "at_risk", 1], ["weapons", "urgent", 1]]
    assert 650 <= ours[0][3] < 900
    flags, verdicts = exported("flags"), exported("verdicts")
    assert (shown["totals"]["flags"], len(flags), len(verdicts)) == (7, 6, 6)
    assert (flags.score.dtype, verdicts.start.dtype, str(verdicts.reviewed_at.dt.tz)) == ("float64", "int64", "UTC")
    assert [each["id"] for each in exported("decisions", "jsonl")] == [each.id for each in office.decided()]


def test_old_pages_are_dropped_though_another_program_is_at_it_too(store):
    store.add([verdict()])
    other = Database(store.database.path)
    with closing(sqlite3.connect(store.database.path, check_same_thread=False)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM verdicts")
        # It waits for the reader, and holds the lock meanwhile.
        (checkpoint := Thread(target=other.drop_old_pages)).start()
        time.sleep(0.2)
        (release := Timer(0.3, reader.rollback)).start()
        assert store.database.drop_old_pages()
        checkpoint.join(), release.join()


@pytest.mark.parametrize(
    ("text", "mistake"),
    [("rule,ground\nA,custom", "line 2: `ground`"), ("rule\nA\nA", "line 3"), ("rule,aeras\nA,drugs", "`aeras`")],
)
def test_a_slip_in_the_rules_is_named(tmp_path, text, mistake):
    (path := tmp_path / "rules.csv").write_text(text)
    with pytest.raises(JointEDIError, match=mistake):
        read_rules(path)
