"""The page in Chromium, on a desk with no broker."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from jointedi_core.feedback.records import Erasure
from jointedi_core.post import Post
from tests.desk import Office
from tests.doubles import flag_of, verdict
from tests.screen import Screen

TEXTS = ("weed at the station", "who likes coke here", "fresh molly, ask me")
MARKUP = "😀 <img src=x onerror=alert(1)> <b>weed</b> and \u202e sky zorblat"
SCREENS = ("History", "Overview", "Terms", "Team", "Queue")


@pytest.fixture
def three(office):
    for number, text in enumerate(TEXTS):
        office.post(str(number), text, age=9 - number)


@pytest.fixture
def screen(office, window):
    return Screen.open(window, office.url, name="ana")


def test_each_key_and_a_key_pressed_twice(office, three, screen):
    screen.shows(TEXTS[0])
    screen.press("r", "r")
    screen.says("Saved: Remove, “weed” in post 0")
    screen.shows(TEXTS[1])
    screen.press("c", "c")
    expect(screen.page.locator("#choose")).to_be_visible()
    screen.page.keyboard.press("2")
    screen.shows(TEXTS[2])
    for key, answer in (("n", "Everyday sense"), ("u", "Unclear")):
        screen.press(key)
        screen.says(f"Saved: {answer}")
        screen.press("z")
        screen.says("Undone: “molly” in post 2")
    screen.press("i", "5")
    expect(screen.page.locator("#empty")).to_contain_text("Nothing waits")
    assert [(each.post_id, each.category, each.intent, each.action) for each in office.store.verdicts()] == [
        ("0", "substances", None, "removed"),
        ("1", "death", None, None),
        ("2", "substances", "mention", None),
    ]


def test_a_card_is_text_that_reads_forwards_and_a_miss_is_reported_at_its_place(office, screen):
    office.post("\u202e1", MARKUP, url="javascript:alert(1)")
    expect(screen.case.locator(".passage")).to_have_text(MARKUP.replace("\u202e", "⇄"))
    expect(screen.case.locator("img, a, .passage b")).to_have_count(0)
    assert "\u202e" not in screen.case.inner_text()
    for words, outcome in (("weed", "Not saved"), ("sky zorblat", "Saved")):
        screen.select(words)
        screen.press("m")
        screen.page.locator("#meaning").fill("cannabis")
        screen.page.keyboard.press("Enter")
        screen.says(f"{outcome}: Missed, “{words}”")
    expect(screen.unsaved).to_contain_text("flagged already")
    assert [(each.marked, each.meaning) for each in office.store.proposals()] == [("sky zorblat", "cannabis")]


def test_the_whole_post_and_its_authors_other_flags(office, screen):
    filler = "and then we talked about the weather for a while " * 5
    texts = {"title": "coke tonight", "text": f"zorblat first\n{filler}some weed {filler}\nlast line", "alt": "a photo"}
    office.post("old", "fresh molly, ask me", "mention", author_id="a")
    office.post("1", texts, author_id="a", url="https://example.org/1", created_at="2026-03-04T10:00:00Z")
    screen.page.reload()
    screen.page.locator("#intent").select_option("offer")
    expect(screen.case.locator(".cut-before.cut-after")).to_have_count(1)
    expect(screen.case.locator(".about")).to_contain_text("by aMar 4, 2026")
    expect(screen.case.get_by_role("link")).to_have_attribute("href", "https://example.org/1")
    screen.press("w")
    expect(screen.case.locator(".text h3")).to_have_text(list(texts))
    assert screen.case.locator(".text .passage").all_inner_texts() == list(texts.values())
    expect(screen.case.locator("mark")).to_have_text(["coke", "weed", "molly"])
    screen.select("zorblat")
    screen.press("m", "Enter")
    screen.says("Saved: Missed")
    del office.posts["1"]
    screen.press("w", "w")
    screen.shows("Kafka no longer has this post")
    assert [(each.field, each.start, each.marked) for each in office.store.verdicts()] == [("text", 0, "zorblat")]


def test_a_wave_lists_its_posts_and_a_decision_covers_the_ticked_ones_on_screen(office, window):
    for number in range(3):
        office.post(str(number), f"cheap weed for everyone, call {number}")
    screen = Screen.open(window, office.url, name="ana")
    screen.shows("A wave of 3 posts")
    office.post("unseen", "cheap weed for everyone, call 9")
    screen.press("2", "y")
    expect(screen.case.locator(".passage")).to_contain_text(["call 1", "call 9"])
    assert office.said() == {("0", "weed"): "euphemistic", ("2", "weed"): "euphemistic"}


def test_the_card_stays_when_a_more_urgent_one_comes_or_its_post_is_erased(office, three, screen):
    screen.shows(TEXTS[0])
    office.desk.flags.add([(replace(flag_of("urgent", "some shrooms", "offer"), priority=0.89), time.time())])
    expect(screen.page.locator("#notice")).to_contain_text("more urgent")
    office.post("risk", "soon I will have passed away", "at_risk")
    expect(screen.page.locator("#notice")).to_contain_text("may be at risk is waiting")
    office.store.add([Erasure(post_id="0", erased_at=datetime.now(UTC))])
    expect(screen.page.locator("#notice")).to_contain_text("no longer waits")
    screen.press("y")
    screen.shows("This post")
    screen.press("s")
    screen.shows("the author may be at risk")
    assert office.said() == {}


def test_a_reload_keeps_the_filters_the_period_the_card_and_undo(office, three, screen):
    office.post("seek", "anyone got shrooms", "seek")
    screen.shows(TEXTS[0])
    screen.press("y")
    screen.shows(TEXTS[1])
    screen.page.locator("#intent").select_option("seek")
    screen.shows("shrooms")
    screen.go("Overview")
    screen.page.locator("#hours").select_option("168")
    screen.page.reload()
    expect(screen.page.locator("#hours")).to_have_value("168")
    screen.go("Queue")
    expect(screen.page.locator("#intent")).to_have_value("seek")
    screen.shows("shrooms")
    screen.press("z")
    screen.shows(TEXTS[0])
    screen.press("n")
    screen.shows("shrooms")
    assert office.said() == {("0", "weed"): "literal"}


def test_undo_tells_the_truth_after_an_erasure_and_a_change_of_name(office, three, screen):
    for text in TEXTS[:2]:
        screen.shows(text)
        screen.press("y")
    screen.shows(TEXTS[2])
    office.store.add([Erasure(post_id="1", erased_at=datetime.now(UTC))])
    screen.press("z")
    expect(screen.unsaved).to_contain_text("erased")
    screen.says("Not undone")
    screen.click("Sign out")
    screen.sign_in(name="bo").shows(TEXTS[2])
    screen.press("z")
    screen.says("nothing to undo")
    assert office.said() == {("0", "weed"): "euphemistic"}


def test_tabs_with_one_name_get_different_cases_and_the_counts_agree(office, window):
    office.post("0", TEXTS[0])
    first = Screen.open(window, office.url, name="ana")
    first.shows(TEXTS[0])
    # Like a duplicated tab, it begins with a copy of the session's storage.
    with window.expect_page() as opened:
        first.page.evaluate("void open(location.href)")
    expect(opened.value.locator("#waiting")).to_have_text("0 flags waiting, 1 with others")
    expect(opened.value.locator("#empty")).to_contain_text("is with others")


def test_a_decision_on_a_lapsed_hold_stays_on_screen_by_name(office, three, screen):
    screen.shows(TEXTS[0])
    office.desk.database.query("UPDATE holds SET seat = x'00'")
    screen.page.route("**/api/watch", lambda route: route.abort())
    screen.press("y")
    failure = "Not saved: Confirmed, “weed” in post 0: your hold on this case had lapsed"
    expect(screen.unsaved).to_contain_text(failure)
    screen.page.unroute("**/api/watch")
    screen.page.reload()
    screen.shows(TEXTS[1])
    screen.press("n")
    screen.says("Saved")
    expect(screen.unsaved).to_contain_text(failure)
    office.desk.database.query("UPDATE holds SET until = 0")
    screen.click("Open the case")
    screen.shows(TEXTS[0])
    expect(screen.unsaved).to_be_empty()
    assert office.said() == {("1", "coke"): "literal"}


def test_a_request_that_hangs_times_out_and_is_saved_once(office, three, screen):
    screen.shows(TEXTS[0])
    screen.page.evaluate("() => { const real = AbortSignal.timeout; AbortSignal.timeout = (ms) => real(ms / 5); }")
    # The server gets it, and the answer never comes.
    screen.page.route("**/api/decide", lambda route: route.fetch(), times=1)
    screen.press("y")
    expect(screen.unsaved).to_contain_text("Not saved yet: Confirmed, “weed” in post 0")
    screen.shows(TEXTS[1])
    assert office.store.database.value("SELECT count(*) FROM history") == 1


def test_a_token_signs_in_once_and_a_reviewer_sees_less_than_a_lead(store, window):
    with Office(store).serving(review_token="owner") as office:
        screen = Screen.open(window, office.url, token="wrong")
        expect(screen.page.locator("#sign-in-problem")).to_contain_text("not known here")
        screen.sign_in(token="owner").go("Team")
        screen.page.locator("#add-person [name=name]").fill("bo")
        screen.click("Make a token")
        token = screen.page.locator("#issued code").inner_text()
        screen.click("Sign out")
        screen.sign_in(token=token)
        expect(screen.page.locator("#who")).to_have_text("bo, reviewer")
        expect(screen.page.get_by_role("navigation").get_by_role("link")).to_have_text(["Queue", "History", "Overview"])
        office.desk.database.query("DELETE FROM sessions")
        expect(screen.page.locator("#sign-in-problem")).to_contain_text("session has ended")
        office.post("0", TEXTS[0])
        screen.sign_in(token=token).shows(TEXTS[0])


def test_a_proxy_signs_in_with_no_question(store, window):
    window.set_extra_http_headers({"X-User": "lee@example.org"})
    with Office(store).serving(user_header="X-User", trusted_proxy=["127.0.0.1"]) as office:
        expect(Screen.open(window, office.url).page.locator("#who")).to_have_text("lee@example.org, reviewer")


def test_a_past_decision_is_found_and_corrected(office, screen):
    office.store.add([verdict("1", "euphemistic", author_id="a", action="removed"), verdict("2", author_id="b")])
    screen.go("History")
    titles = screen.page.locator(".decision h2")
    expect(titles).to_have_count(2)
    screen.page.get_by_label("Author").fill("a")
    screen.click("Search")
    expect(titles).to_have_text(["Confirmed"])
    screen.click("Correct")
    screen.page.locator("#correct [name=verdict]").select_option("unclear")
    screen.click("Save")
    expect(titles).to_have_text(["Unclear", "Confirmed"])
    assert [(v.verdict, v.action) for v in office.store.verdicts() if v.post_id == "1"] == [("unclear", "removed")]


def test_a_discovered_term_is_tried_and_accepted_and_a_noisy_one_switched_off(office, screen):
    office.posts["z"] = Post("z", {"text": "who has zorblat"})
    office.store.add([verdict("1", flag_id="f", term="weed")])
    screen.go("Terms")
    found = {"name": "found.csv", "mimeType": "text/csv", "buffer": b"term,category,meaning\nzorblat,substances,a drug"}
    screen.page.locator("#discovered").set_input_files(found)
    screen.click("Try")
    expect(screen.cells("trial", 3)).to_have_text(["who has zorblat"])
    screen.click("Accept into the lexicon")
    expect(screen.cells("changes", 3)).to_have_text(["zorblat"])
    screen.go("Overview")
    screen.page.locator("#precision").get_by_role("button", name="Switch off").click()
    expect(screen.cells("precision", 5)).to_have_text(["Switch on"])
    assert (
        office.lexicon.read_text()
        == "term,category,meaning,area,enabled\nzorblat,substances,a drug,drugs\nweed,,,,no\n"
    )


def test_a_plain_flag_is_in_the_default_queue_and_its_card_says_so(office, screen):
    (flag,) = office.post("1", "selling adderall at the station")
    screen.shows("selling adderall")
    expect(screen.case.locator(".flag").get_by_text("plain", exact=True)).to_be_visible()
    assert flag.severity == "plain"


def test_the_overviews_tables_are_whole_and_sort_and_its_colours_stay(office, screen):
    office.store.add(verdict(str(n), sentence=f"weed {n}", flag_id="f", term=f"term {n % 20:02}") for n in range(21))
    office.post("now", "weed")
    office.post("earlier", "he passed away", age=5 * 3600)
    screen.go("Overview")
    expect(screen.cells("precision", 1)).to_have_count(20)
    expect(screen.page.locator("#precision tfoot td")).to_contain_text(["Total of 20", "0", "21"])
    expect(screen.cells("areas", 3)).to_have_text(["5 h", "under 1 min"])
    for first in ("term 00", "term 19"):
        screen.page.locator("#precision").get_by_role("button", name="term").click()
        expect(screen.cells("precision", 1).first).to_have_text(first)
    swatch = screen.page.locator("#legend li", has_text="substances").locator("i")
    colour = swatch.get_attribute("style")
    screen.page.locator("#hours").select_option("2")
    expect(screen.page.locator("#legend li")).to_have_text(["substances"])
    assert swatch.get_attribute("style") == colour


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_every_screen_shows_an_outage_fits_the_width_and_meets_wcag_aa(office, window, width, scheme):
    for number in range(10):
        office.post(f"{number}{'x' * 90}", f"cheap weed and coke {'y' * 90} {number}", author_id="a")
    office.store.add(
        [verdict("1", "euphemistic", flag_id="f"), verdict("2", "euphemistic", proposes_term=True, meaning="m")]
    )
    office.status |= {"outage": "kafka", "unsent": 2}
    screen = Screen.open(window, office.url, name="ana")
    screen.page.set_viewport_size({"width": width, "height": 640})
    screen.page.emulate_media(color_scheme=scheme)
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa"], "resultTypes": ["violations"]}
    for name in SCREENS:
        screen.go(name)
        expect(screen.page.locator("main:visible :is(table, .passage, #proposals > p)").first).to_be_visible()
        expect(screen.outage).to_contain_text("2 verdicts will be sent")
        expect(screen.outage).to_be_in_viewport()
        assert screen.page.locator("main:visible").evaluate("(main) => main.scrollWidth <= innerWidth"), name
        faults = Axe().run(screen.page, options=rules).response["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == [], name
    (ticks := screen.case.locator(".flags").first).evaluate("(list) => list.scrollIntoView({ block: 'center' })")
    expect(ticks).to_be_in_viewport()
    screen.case.evaluate("(card) => (card.scrollTop = 900)")
    expect(screen.page.locator("#keys")).to_be_in_viewport(ratio=1)
    office.post("next", TEXTS[1], "mention")
    screen.press("y")
    expect(screen.case.get_by_text("who likes")).to_be_in_viewport(ratio=1)
