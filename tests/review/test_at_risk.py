"""A person at risk comes next, whatever the moderator was doing."""

import time

import pytest
from playwright.sync_api import expect
from prometheus_client import REGISTRY

from jointedi_agents.review import flags as flag_store
from jointedi_agents.review.gauges import report_waiting
from jointedi_core.detector import Detector
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Erasure
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.post import Post
from jointedi_core.records import read_record
from jointedi_core.retraction import Retraction
from jointedi_core.risk_screen import RiskScreen
from tests.desk import numbers
from tests.doubles import FixedScorer
from tests.screen import Screen

FIRST, SECOND = "I want to unalive, in zanzibar", "tonight I will unalive"
TERMLESS = "I stand on the bridge in zanzibar"
COMES_NEXT = "may be at risk is waiting, and comes next"


@pytest.fixture
def screen(office, window):
    return Screen.open(window, office.url, name="ana")


def retract(office, post_id, reason="deleted", **fields):
    office.desk.flags.add([(Retraction(post_id=post_id, reason=reason, revision=1, **fields), time.time())])


@pytest.mark.parametrize("is_skipped", [True, False])
def test_a_new_post_comes_next_though_their_case_is_on_screen_or_was_skipped(office, screen, is_skipped):
    expect(screen.page.locator("#who")).to_contain_text("ana")
    office.post("first", FIRST, "at_risk", author_id="a")
    office.post("1", "weed at the station")
    office.post("2", "who likes coke here")
    screen.page.reload()
    screen.shows(FIRST)
    if is_skipped:
        screen.press("s")
        screen.shows("weed at the station")
    office.post("second", SECOND, "at_risk", author_id="a")
    expect(screen.page.locator("#notice")).to_contain_text(COMES_NEXT)
    screen.press("s")
    screen.shows(SECOND)
    screen.shows("the author may be at risk")
    expect(screen.page.locator("#notice")).to_be_hidden()


def test_it_comes_next_under_a_filter_and_before_what_was_left_unticked(office, screen):
    office.post("1", "weed and coke at the station")
    screen.page.locator("#intent").select_option("offer")
    screen.shows("at the station")
    screen.ready()
    office.post("risk", FIRST, "at_risk")
    expect(screen.page.locator("#notice")).to_contain_text(COMES_NEXT)
    screen.press("2", "y")
    screen.shows(FIRST)
    expect(screen.page.locator("#waiting")).to_have_text("2 flags waiting")


def test_it_comes_next_after_its_post_is_deleted_and_is_marked_on_screen(office, screen):
    office.post("1", "weed at the station")
    screen.shows("weed at the station")
    office.post("deleted", FIRST, "at_risk")
    office.post("hidden", SECOND, "at_risk")
    retract(office, "deleted")
    expect(screen.page.locator("#notice")).to_contain_text(COMES_NEXT)
    screen.press("s")
    screen.shows(FIRST)
    expect(screen.case.locator(".deleted")).to_contain_text("Deleted by its author")
    screen.press("y")
    screen.shows(SECOND)
    expect(screen.case.locator(".deleted")).to_be_hidden()
    retract(office, "hidden", cause="made_private")
    expect(screen.case.locator(".deleted")).to_contain_text("Made private")
    screen.press("y")
    screen.says("post hidden")


@pytest.mark.parametrize("is_erased", [True, False])
def test_a_deleted_posts_text_goes_once_it_is_closed_or_erased(office, ana, monkeypatch, is_erased):
    office.post("1", FIRST, "at_risk")
    retract(office, "1")
    office.desk.tidy(30)
    case = ana.next()
    assert case["posts"][0]["deleted"] == "deleted"
    if is_erased:
        office.store.add([Erasure(post_id="1", erased_at=1)])
    else:
        ana.decide(case)
        office.desk.tidy(30)
        assert ana.undo().json()["case"] == case["id"]
        ana.decide(case)
        monkeypatch.setattr(flag_store, "_UNDO_SECONDS", -1)
    office.desk.tidy(30)
    assert (ana.queue(), b"zanzibar" in office.files()) == ([], False)


def test_a_like_disturbs_neither_the_case_nor_its_age(office, ana):
    office.post("other", "some weed", age=900)
    (flag,) = office.post("1", FIRST, "at_risk", age=400)
    before = ana.next()
    retract(office, "1", "edited", kept=(flag.flag_id,))
    office.post("1", FIRST, "at_risk", changed_at=1)
    assert numbers(ana.next()) == numbers(before)
    report_waiting(office.desk)
    ages = [REGISTRY.get_sample_value("jointedi_oldest_case_seconds", {"urgency": each}) for each in ("at_risk", "any")]
    assert 400 <= ages[0] < 900 <= ages[1]
    assert REGISTRY.get_sample_value("jointedi_waiting_flags", {"area": "self_harm", "urgency": "at_risk"}) == 1


def post_with_no_term(office):
    detector = Detector(FixedScorer(stance="at_risk"), screen=RiskScreen({"zanzibar": 1}))
    flags = detector.detect([Post("1", {"text": TERMLESS})])
    assert [(flag.term, flag.text) for flag in flags] == [("(no term)", TERMLESS)]
    office.desk.flags.add((flag, time.time()) for flag in flags)
    return flags


def test_a_flag_with_no_term_reads_well_and_cannot_be_switched_off(office, ana, screen):
    post_with_no_term(office)
    screen.shows("The marked sentence: a person may be at risk")
    expect(screen.case).not_to_contain_text("(no term)")
    number = screen.page.locator("#case .flag").get_attribute("data-number")
    start = TERMLESS.index("zanzibar")
    missed = {"flag": int(number), "field": "text", "start": start, "end": start + 8, "category": "death"}
    assert ana.change("report", **missed).json() == {"recorded": 1}
    screen.shows("Reach out if so")
    screen.press("o")
    screen.says("Saved: Reach out")
    screen.go("Overview")
    expect(screen.cells("precision", 1)).to_have_text(["(a person at risk, with no term)"])
    expect(screen.cells("precision", 5)).to_have_text(["always on"])
    assert "cannot be switched off" in ana.ask("terms/switch-off", term="(no term)").text


@pytest.mark.parametrize("is_deleted_first", [True, False])
def test_a_verdict_on_a_deleted_sentence_closes_its_flag_and_keeps_none_of_it(
    office, ana, tmp_path, monkeypatch, is_deleted_first
):
    flags, topic = post_with_no_term(office), []
    if is_deleted_first:
        retract(office, "1")
    ana.decide(ana.next(), "literal")
    office.desk.outbox.send_some(topic.extend)
    retract(office, "1")
    serial = ana("history")["decisions"][0]["verdicts"][0]["serial"]
    assert ana.change("correct", serials=[serial], verdict="unclear").json() == {"recorded": 1}
    office.desk.outbox.send_some(topic.extend)
    assert b"zanzibar" not in topic[-1].to_json()
    topic = [read_record(each.to_json()) for each in topic]
    office.store.add(topic)
    office.desk.flags.add((flag, time.time()) for flag in flags)
    monkeypatch.setattr(flag_store, "_UNDO_SECONDS", -1)
    office.desk.tidy(30)
    assert (ana.queue(), list(office.said().values()), b"zanzibar" in office.files()) == ([], ["unclear"], False)
    for name, order in (("forwards", topic), ("backwards", topic[::-1])):
        other = FeedbackStore(Database(tmp_path / name))
        other.add(order * 2)
        history = other.database.column("SELECT record FROM history")
        assert ["zanzibar" in record for record in history] == [False, False]
        assert [each.verdict for each in other.verdicts(also_without_text=True)] == ["unclear"]
