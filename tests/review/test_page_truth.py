"""In Chromium: what is stored is what the moderator meant, and what is on screen may be there."""

import random
import re
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from jointedi_agents.review.rules import Rule
from jointedi_core.feedback.records import Erasure
from tests.desk import Office
from tests.screen import Screen

TEXTS = ("weed at the station", "who likes coke here", "fresh molly, ask me")
RULES = [Rule(rule="No drug sales", areas="drugs"), Rule(rule="No spam")]
WORDS = ("red", "green", "tall", "house", "river", "stone", "cloud", "table", "paper", "street", "music", "night")
# What the screen calls a key's outcome, and the verdict and decision that it stands for.
OUTCOMES = {
    "Remove": ("euphemistic", "remove"),
    "Restrict": ("euphemistic", "restrict"),
    "Leave up": ("euphemistic", "leave"),
    "Escalate": ("unclear", "escalate"),
    "Reach out": ("euphemistic", "reach_out"),
    "Everyday sense": ("literal", "leave"),
    "Confirmed": ("euphemistic", None),
    "Unclear": ("unclear", None),
}
CUT_OFF = """(parts) => parts.filter((part) => {
  const { right, bottom } = part.getBoundingClientRect();
  return right > innerWidth || bottom > innerHeight || part.scrollWidth > part.clientWidth + 1;
}).map((part) => part.textContent)"""
# Every request and every answer is late by a seeded amount, and all that the screen says is written down.
UNSTEADY = """
const real = fetch;
const late = () => {
  sessionStorage.seed = (Number(sessionStorage.seed ?? 7) * 48271) % 2147483647;
  return new Promise((resolve) => setTimeout(resolve, sessionStorage.seed % 3 ? 0 : sessionStorage.seed % 200));
};
window.fetch = async (...request) => (await late(), real(...request).finally(late));
new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes) {
    if (target.id === "last" && addedNodes.length) sessionStorage.said += `\\n${addedNodes[0].data}`;
  }
}).observe(document, { childList: true, subtree: true });
"""


@pytest.fixture
def office(store):
    with Office(store, RULES).serving() as serving:
        yield serving


@pytest.fixture
def three(office):
    for number, text in enumerate(TEXTS):
        office.post(str(number), text, age=9 - number, author_id=f"a{number}")


@pytest.fixture
def screen(office, window):
    return Screen.open(window, office.url, name="ana")


def hold_back(screen, path):
    """The requests wait in the list."""
    held = []
    screen.page.route(f"**/api/{path}", lambda route: held.append(route))
    return held


def until(screen, condition):
    while not condition():
        screen.page.wait_for_timeout(20)


def test_one_key_decides_under_the_rule_on_screen_and_asks_where_none_fits(office, three, screen):
    office.post("gun", "a glock switch", "mention")
    for key, text, rule in (("r", TEXTS[0], None), ("t", TEXTS[1], "2"), ("e", TEXTS[2], None)):
        screen.shows(text)
        expect(screen.page.locator("#rule")).to_contain_text("No drug sales")
        if rule:
            screen.press("b", rule)
            expect(screen.page.locator("#rule")).to_contain_text("No spam")
        screen.press(key)
    screen.shows("glock")
    screen.press("r", "2")
    screen.says("Saved: Remove, “glock switch” in post gun, under “No spam”")
    assert [(each.action, each.rule) for each in office.decided()] == [
        *(("remove", "No drug sales"), ("restrict", "No spam"), ("escalate", None), ("remove", "No spam"))
    ]
    screen.go("Overview")
    expect(screen.cells("waits", 3)).to_have_text(["3", "1"])
    screen.go("History")
    screen.page.locator("#search [name=action]").select_option("escalated")
    screen.click("Search")
    expect(screen.page.locator(".decision .passage")).to_have_text([TEXTS[2]])


def test_a_quick_undo_waits_for_the_save_and_a_key_that_is_too_soon_says_so(office, three, screen):
    screen.shows(TEXTS[0])
    held = hold_back(screen, "decide")
    screen.press("y", "z", "n")
    expect(screen.page.locator("#hint")).to_have_text("N came too soon, and did nothing.")
    until(screen, lambda: held)
    screen.page.unroute("**/api/decide")
    screen.says("Undone: “weed” in post 0")
    screen.press("n")
    screen.says("Saved: Everyday sense, “weed” in post 0")
    assert office.said() == {("0", "weed"): "literal"}


def test_a_filter_never_gives_a_verdict_and_a_click_hands_the_keys_back(office, three, screen):
    screen.shows(TEXTS[0])
    screen.page.locator("#intent").focus()
    screen.press("u")
    expect(screen.page.locator("#intent")).to_have_value("unknown")
    screen.page.locator("#intent").dispatch_event("pointerdown")
    screen.page.locator("#intent").select_option("offer")
    expect(screen.case).to_be_focused()
    screen.press("ArrowDown")
    expect(screen.page.locator("#intent")).to_have_value("offer")
    assert office.said() == {}


def test_ticks_outlive_a_reload_and_an_undo(office, screen):
    office.post("1", "w33d and coke")
    expect(screen.case.locator(".flag b")).to_have_text(["w33d", "coke"])
    assert screen.case.locator("mark").evaluate_all("(all) => all.map((each) => each.dataset.place)") == ["1", "2"]
    screen.press("2")
    screen.page.reload()
    expect(screen.page.locator("#cover")).to_contain_text("1 of 2 flags ticked")
    screen.press("y", "z")
    screen.says("Undone")
    screen.press("n")
    screen.says("Saved: Everyday sense")
    assert office.said() == {("1", "w33d"): "literal"}
    screen.go("History")
    screen.page.locator("#search [name=term]").fill("W33D")
    with screen.page.expect_response("**/api/history") as answer:
        screen.click("Search")
    assert len(answer.value.json()["decisions"]) == 3


def test_an_old_history_page_does_not_overwrite_a_correction(office, three, screen):
    screen.shows(TEXTS[0])
    screen.press("y")
    screen.says("Saved")
    screen.go("History")
    screen.click("Correct")
    lee = office.sign_in("lee")
    lee.change("correct", serials=[lee("history")["decisions"][0]["verdicts"][0]["serial"]], verdict="literal")
    screen.page.locator("#correct [name=verdict]").select_option("unclear")
    screen.click("Save")
    expect(screen.unsaved).to_contain_text("changed since")
    assert office.said() == {("0", "weed"): "literal"}


@pytest.mark.parametrize("is_saved", [True, False])
def test_after_stop_trying_the_screen_tells_what_the_server_has(office, three, screen, is_saved):
    screen.shows(TEXTS[0])
    screen.page.route("**/api/decide", lambda route: (is_saved and route.fetch(), route.abort()))
    screen.press("y")
    screen.click("Stop trying")
    expect(screen.last).to_have_text(re.compile("^Saved" if is_saved else "^Not saved"))
    assert (bool(office.said()), screen.unsaved.inner_text() == "") == (is_saved, is_saved)


def test_sign_out_clears_every_tab_at_once_though_the_server_hangs(office, three, screen, window):
    screen.shows(TEXTS[0])
    other = Screen.open(window, office.url)
    other.shows(TEXTS[1])
    hold_back(screen, "sign-out")
    # As a server that hangs does, this leaves the old page on screen.
    window.route(f"{office.url}/", lambda route: route.fulfill(status=204))
    screen.click("Sign out")
    for each in (screen, other):
        expect(each.page.locator("body")).to_have_text("You are signed out.", use_inner_text=True)
        assert not any(text in each.page.locator("body").text_content() for text in TEXTS)


def test_a_lead_sees_their_own_new_token_and_a_removed_account_sees_nothing(store, window):
    with Office(store).serving(review_token="owner") as office:
        office.post("0", TEXTS[0])
        owner = office.sign_in(token="owner")
        screen = Screen.open(window, office.url, token=owner("team/add", name="lee", role="lead")["token"])
        screen.go("Team")
        screen.click("New token")
        token = screen.page.locator("#issued code").inner_text()
        with screen.page.expect_response(lambda answer: answer.url.endswith("/status") and answer.ok):
            pass
        expect(screen.page.locator("#issued code")).to_have_text(token)
        expect(screen.page.locator("#sign-in")).to_be_hidden()
        screen.go("Queue")
        screen.shows(TEXTS[0])
        owner("team/remove", name="lee")
        expect(screen.page.locator("#sign-in-problem")).to_contain_text("session has ended")
        assert "station" not in screen.page.content()


def test_an_erased_post_leaves_every_screen(office, three, screen):
    screen.shows(TEXTS[0])
    screen.press("y")
    screen.shows(TEXTS[1])
    screen.go("History")
    screen.click("Correct")
    office.store.add([Erasure(author_id=each, erased_at=datetime.now(UTC)) for each in ("a0", "a1")])
    expect(screen.page.locator("#decisions")).to_contain_text("This post was erased")
    expect(screen.page.locator("#correct")).to_be_hidden()
    assert not re.search("weed|coke|station", screen.page.locator("body").text_content())


def test_a_decision_that_is_not_saved_stops_quoting_its_post_once_that_is_erased(office, three, screen):
    screen.shows(TEXTS[0])
    screen.page.route("**/api/decide", lambda route: route.abort())
    screen.press("y")
    expect(screen.unsaved).to_contain_text("weed")
    office.store.add([Erasure(post_id="0", erased_at=datetime.now(UTC))])
    expect(screen.unsaved).to_contain_text("an erased post")
    screen.page.unroute("**/api/decide")
    screen.says("Not saved: a decision about an erased post")
    assert "weed" not in screen.page.evaluate("JSON.stringify(localStorage) + document.body.textContent")


def test_a_wave_shows_what_differs_and_one_term_is_rejected_across_it(office, window):
    for number, name in enumerate(["jake", "zed_x", "sam"]):
        title = {"title": "Parents, my son got this"} if number == 0 else {}
        office.post(str(number), title | {"text": f"weed and coke for sale, ask {name}"})
    screen = Screen.open(window, office.url, name="ana")
    expect(screen.case.locator(".other-fields")).to_have_text(["titleParents, my son got this"])
    differing = "[...CSS.highlights.get('differs')].map((r) => r.startContainer.data.slice(r.startOffset, r.endOffset))"
    assert screen.page.evaluate(differing) == ["jake", "zed_x", "sam"]
    screen.press("x", "2")
    screen.says("Saved: Everyday sense, “coke” in post 0 and 2 more")
    expect(screen.case.locator(".flag b")).to_have_text(["weed"] * 3)
    assert (office.said(), office.decided()) == ({(str(n), "coke"): "literal" for n in range(3)}, [])


def test_a_tick_below_the_fold_is_shown_before_it_is_decided_and_a_whole_post_scrolls(office, screen):
    screen.page.set_viewport_size({"width": 320, "height": 568})
    filler = "and then we talked about the weather for a while " * 9
    office.post("1", f"weed {filler} coke {filler} molly {filler * 4}")
    screen.shows("molly")
    screen.press("y")
    expect(screen.page.locator("#hint")).to_contain_text("out of sight")
    expect(screen.case.locator(".flag").first).to_be_in_viewport()
    assert office.said() == {}
    screen.press("w")
    expect(screen.case.locator(".text h3")).to_have_count(1)
    before = screen.case.evaluate("(card) => card.scrollTop")
    screen.page.keyboard.press("PageDown")
    until(screen, lambda: screen.case.evaluate("(card) => card.scrollTop") > before)


def test_every_key_is_on_a_small_screen(office, three, screen):
    office.status |= {"outage": "kafka"}
    screen.shows(TEXTS[0])
    expect(screen.outage).to_be_visible()
    for width, height in ((320, 568), (568, 320), (844, 390)):
        screen.page.set_viewport_size({"width": width, "height": height})
        expect(screen.case.locator("mark")).to_be_in_viewport()
        assert screen.page.locator("[data-key], header :is(a, button)").evaluate_all(CUT_OFF) == [], width


def test_after_random_keys_reloads_and_delays_the_store_has_what_the_screen_last_said(office, window):
    rng = random.Random(26)
    for number in range(25):
        office.post(str(number), f"weed {' '.join(rng.sample(WORDS, 4))}", "mention")
    window.add_init_script(UNSTEADY)
    screen = Screen.open(window, office.url, name="ana")
    expect(screen.page.locator("#rule")).to_be_visible()
    for _ in range(60):
        step = rng.choice([*"rtleonyuzzzs", "reload"])
        screen.page.reload() if step == "reload" else screen.page.keyboard.press(step)
        if rng.random() < 0.4:
            screen.ready()
        else:
            time.sleep(rng.choice([0, 0, 0.02, 0.1]))
    screen.ready()
    said = re.findall(
        r"(?m)^(Saved|Undone): (?:([\w ]+), )?“weed” in post (\d+)", screen.page.evaluate("sessionStorage.said")
    )
    expected = {post: OUTCOMES.get(words) for _, words, post in said}
    actions = {each.post_id: each.action for each in office.decided()}
    actions = {post: action for post, action in actions.items() if action != "withdrawn"}
    # A post has two verdicts where its other words hold a term too.
    stored = {(post, answer, actions.get(post)) for (post, _), answer in office.said().items()}
    assert stored == {(post, *outcome) for post, outcome in expected.items() if outcome}
    assert set(actions) <= {post for post, *_ in stored}
    assert {outcome for outcome, *_ in said} == {"Saved", "Undone"}
