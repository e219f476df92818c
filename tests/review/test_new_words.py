"""What the watch finds, at the desk."""

import json
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from jointedi_agents.kafka.connection import producer_client
from jointedi_agents.watch import sample
from jointedi_agents.watch.lookout import Lookout
from jointedi_agents.watch.settings import WatchSettings
from jointedi_bench.cluster import scrape
from jointedi_bench.process import free_port
from jointedi_core.feedback.records import Erasure
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.post import Post
from jointedi_core.retraction import Retraction
from tests.doubles import FixedScorer
from tests.screen import Screen

WORD = {"term": sample.NEW_WORD, "category": "substances"}


@pytest.fixture
def watched(office):
    now = time.time()
    office.posts |= {str(n): Post(str(n), {"text": t}, source={"offset": n}) for n, t in enumerate(sample.RECENT)}
    lookout = Lookout(WatchSettings(), office.findings.path.parents[1], now)
    lookout.take([(Post(text, {"text": text}), 0) for text in sample.EARLIER], now)
    lookout.take([(post, now) for post in office.posts.values()], now)
    findings = lookout.look(Lexicon.packaged(), FixedScorer(), now)

    def seen_again(**changes):
        words = [word.model_copy(update=changes) for word in findings.words if word.term == sample.NEW_WORD]
        office.findings.write(findings.model_copy(update={"words": words}))

    seen_again()
    return seen_again


def test_the_desk_tells_a_watch_with_no_past_from_one_that_found_nothing(office, window):
    now = time.time()
    lookout = Lookout(WatchSettings(), office.findings.path.parents[1], now)
    screen = Screen.open(window, f"{office.url}/#terms", name="ana")
    expect(screen.page.locator("#watch-said")).to_contain_text("No watch has looked yet")
    for posted_at, said in [(now, "no older posts"), (0, "No new word waits")]:
        lookout.take([(Post(str(posted_at), {"text": "a fine day"}), posted_at)], now)
        lookout.look(Lexicon.packaged(), FixedScorer(), now)
        screen.page.reload()
        expect(screen.page.locator("#watch-said")).to_contain_text(said)


def test_examples_obey_deletes_and_erasure(office, watched, ana):
    first, second, third = (each["post_id"] for each in ana("terms/examples", **WORD)["examples"])
    office.store.add([Erasure(post_id=first, erased_at=datetime.now(UTC))])
    office.desk.flags.add([(Retraction(post_id=second, reason="deleted", revision=2, source={"offset": 99}), 0)])
    left = [each["post_id"] for each in ana("terms/examples", **WORD)["examples"]]
    assert (len(left), {first, second, third} & set(left)) == (3, {third})
    assert b"dealer" not in office.files()


def test_an_erased_post_leaves_the_examples_and_a_trial_that_is_then_sorted(office, watched, window):
    screen = Screen.open(window, f"{office.url}/#terms", name="ana")
    page, example = screen.page, screen.page.locator(".new-word .passage").first
    expect(example).to_contain_text(sample.NEW_WORD)
    text = example.inner_text()
    page.locator(".new-word").get_by_role("button", name="Try").click()
    expect(page.locator("#trial")).to_contain_text(text)
    expect(example).to_have_text(text)
    office.store.add([Erasure(post_id=str(sample.RECENT.index(text)), erased_at=datetime.now(UTC))])
    expect(page.locator("#terms-view")).not_to_contain_text(text)
    page.locator("#trial").get_by_role("button", name="score").click()
    expect(page.locator("#terms-view")).not_to_contain_text(text)


def test_a_word_from_both_the_watch_and_a_file_is_dismissed_from_each_by_itself(watched, ana):
    ana("terms/discovered", text=f"term,category,meaning\n{sample.NEW_WORD},fraud,a scam\n")
    ana("terms/dismiss", term=sample.NEW_WORD, category="fraud")
    assert ana("terms/count") == {"strong": 1, "other": 0}
    ana("terms/dismiss", term=sample.NEW_WORD)
    assert ana("terms/count") == {"strong": 0, "other": 0}


def test_a_dismissal_is_logged_can_be_undone_and_lapses_at_a_surge(watched, ana):
    def is_proposed():
        return ana("terms/count")["strong"] == 1

    ana("terms/dismiss", **WORD)
    assert not is_proposed()
    ana("terms/restore", **WORD)
    assert is_proposed()
    ana("terms/dismiss", **WORD)
    logged = [row[1:] for row in ana("terms")["changes"]]
    assert logged == [["ana", change, sample.NEW_WORD] for change in ("dismissed", "undid dismissal", "dismissed")]
    watched(uses=20, category="fraud")
    assert not is_proposed()
    watched(uses=36)
    assert ana("terms")["rising"][0]["is_back"]
    watched(since=time.time() + 1)
    assert is_proposed()


def test_one_step_accepts_a_term_only_if_its_trial_flags_something(office, watched, ana, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(FixedScorer, "_senses", lambda _, candidate: (0.0,) * max(1, len(candidate.meanings)))
        assert not ana("terms/adopt", **WORD, meaning="a drug")["accepted"]
    assert (ana("terms")["backfills"], sample.NEW_WORD in office.lexicon.read_text()) == ([], False)
    assert ana("terms/adopt", **WORD, meaning="a drug")["accepted"]
    listed = ana("terms")
    assert (listed["rising"], [row[0] for row in listed["backfills"]]) == ([], [sample.NEW_WORD])


def test_the_page_shows_the_last_trial_and_switches_any_term_off(office, window):
    office.posts |= {name: Post(name, {"text": f"who has {name}"}) for name in ("zorblat", "quux")}
    screen, held = Screen.open(window, f"{office.url}/#terms", name="ana"), []
    page = screen.page
    page.route("**/api/terms/try", lambda route: held.append(route), times=1)

    def submit(term, button, meaning="a drug"):
        for name, value in {"term": term, "category": "substances", "meaning": meaning}.items():
            page.locator(f"#term-form [name={name}]").fill(value)
        screen.click(button)

    submit("zorblat", "Try on recent posts")
    submit("quux", "Try on recent posts")
    expect(screen.cells("trial", 3)).to_have_text(["who has quux"])
    with page.expect_response("**/api/terms/try"):
        held[0].continue_()
    page.evaluate("() => new Promise((resolve) => setTimeout(resolve, 200))")
    expect(screen.cells("trial", 3)).to_have_text(["who has quux"])
    expect(page.locator("#terms-said")).to_contain_text("“quux” is in 1")
    with page.expect_event("dialog") as asked:
        submit("weed", "Accept into the lexicon", "a herb")
    assert "already means" in asked.value.message
    expect(screen.cells("changes", 2)).to_have_text(["accepted"])
    submit("kush", "Switch off", "")
    expect(screen.cells("changes", 2)).to_have_text(["switched off", "accepted"])


def test_a_new_word_goes_from_its_first_use_to_flags_on_its_past_posts_with_no_command(cluster, window, tmp_path):
    def send(texts, age, is_recent=False):
        with producer_client(cluster.kafka) as producer:
            for n, text in enumerate(texts):
                post = json.dumps({"id": f"{age}-{n}", "author_id": f"u{n}", "text": text}).encode()
                when = int(1000 * (time.time() - age + 6000 * n * is_recent))
                producer.send(cluster.topics.posts_topic, post, timestamp_ms=when)
            producer.flush()

    (tmp_path / "team.csv").write_text("term,category,meaning\n")
    cluster.settings |= {"lexicon": tmp_path / "team.csv", "threshold": "substances=0.3"}
    send(sample.EARLIER, 3 * 86_400)
    watch = cluster.start("watch", "--look-seconds", 2, ready_when="Watch ready")
    port, metrics = free_port(), free_port()
    desk = cluster.start("review", "--port", port, "--metrics-port", metrics, ready_when="Review page ready")
    screen = Screen.open(window, f"http://127.0.0.1:{port}", name="ana")
    send(sample.RECENT, 86_400, is_recent=True)
    expect(screen.page.locator("nav a[href='#terms']")).to_have_attribute("data-waiting", "1", timeout=200_000)
    desk.wait_for(lambda: scrape(metrics)["jointedi_proposed_terms"] == 1, 60, every=1)
    screen.go("Terms")
    expect(screen.page.locator(".new-word mark")).to_have_text([sample.NEW_WORD] * 3)
    screen.page.locator(".new-word").get_by_role("button", name="Accept and backfill").click()
    expect(screen.cells("backfills", 2)).to_contain_text(["new flags on"], timeout=200_000)
    screen.go("Queue")
    expect(screen.page.locator("#case mark").first).to_have_text(sample.NEW_WORD)
    assert "dealer" not in watch.output() + desk.output()
