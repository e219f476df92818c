"""A person at risk comes next, whatever the moderator was doing."""

import time

import pytest
from playwright.sync_api import expect
from prometheus_client import REGISTRY

from jointedi_agents.review import flags as flag_store
from jointedi_agents.review.gauges import report_waiting
from jointedi_core.feedback.records import Erasure
from jointedi_core.retraction import Retraction
from tests.desk import numbers
from tests.screen import Screen

FIRST, SECOND = "I want to unalive, in zanzibar", "tonight I will unalive"
COMES_NEXT = "may be at risk is waiting, and comes next"


@pytest.fixture
def screen(office, window):
    return Screen.open(window, office.url, name="ana")


def retract(office, post_id, reason="deleted", **fields):
    office.desk.flags.add([(Retraction(post_id=post_id, reason=reason, revision=1, **fields), time.time())])


@pytest.mark.parametrize("is_skipped", [True, False])
def test_a_new_post_comes_next_though_their_case_is_on_screen_or_was_skipped(office, screen, is_skipped):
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
