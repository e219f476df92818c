"""Cases, holds and decisions, through the API."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from jointedi_agents.review import grouping
from jointedi_core.feedback.records import Erasure
from jointedi_core.retraction import Retraction
from tests.desk import numbers
from tests.doubles import flag_of, verdict

UNLIKE = ("weed at the station", "who likes weed here", "fresh weed, ask me", "my cousin grows weed indoors")
WAVE = "top quality weed delivered to your door in under an hour, order today"


def test_the_most_urgent_comes_first_and_then_the_oldest(office, ana):
    for n, stance in enumerate(["mention", "offer", "offer"]):
        office.post(str(n), UNLIKE[n], stance, age=n)
    office.post("risk", "soon I will have passed away", "at_risk")
    office.desk.flags.add([(replace(flag_of("sample", UNLIKE[3]), type="sample"), time.time())])
    assert ana.queue() == [["risk"], ["2"], ["1"], ["sample"], ["0"]]


def test_a_filter_finds_a_case_by_any_of_its_flags(office, ana):
    office.post("both", "weed and a glock switch")
    office.post("polite", "he passed away", "mention")
    office.post("zh", "去溜冰", "seek")
    office.desk.flags.add([(replace(flag_of("hate", UNLIKE[0], "attack"), area="hate.race"), time.time())])
    assert ana.queue(area="weapons") == ana.queue(area="drugs", intent="offer") == [["both"]]
    assert (ana.queue(area="hate"), ana.queue(area="hat")) == ([["hate"]], [])
    assert (ana.queue(language="zh"), ana.queue(severity=None, category="death")) == ([["zh"]], [["polite"]])


def test_a_wave_is_one_case_whatever_its_numbers_links_and_small_changes(office, ana):
    texts = [f"{WAVE} 555-01{n} https://shop.example/{n}x @user{n}" for n in range(3)]
    texts += [WAVE.replace("today", "now"), f"hey {WAVE.upper()} 🌿"]
    for n, text in enumerate(texts):
        office.post(str(n), text, author_id=f"a{n}")
    office.post("unlike", UNLIKE[0], author_id="a0")
    office.post("news", WAVE, "mention")
    for n in range(2):
        office.post(f"zh{n}", f"今晚有人一起去溜冰吗，加我{n}{n}好友私聊", "seek")
    assert ana.queue() == [list("01234"), ["unlike"], ["zh0", "zh1"], ["news"]]


def test_an_authors_run_is_one_case_but_does_not_draw_in_others(office, ana):
    office.post("old", UNLIKE[3], author_id="a", age=7200)
    for n in range(3):
        office.post(str(n), UNLIKE[n], author_id="a")
    office.post("other", UNLIKE[0], author_id="b")
    assert [(case["kind"], len(case["posts"])) for case in ana.cases()] == [("post", 1), ("run", 3), ("post", 1)]


def test_people_at_risk_are_never_a_wave_and_leave_the_one_that_their_post_was_in(office, ana):
    for name in "ab":
        office.post(name, "soon I will have passed away", "at_risk", author_id=name)
    flags = [office.post(str(n), f"{WAVE} {n}")[0] for n in range(2)]
    office.desk.flags.add([(replace(flags[1], flag_id="x", area="self_harm", intent="self", priority=1), time.time())])
    assert ana.queue() == [["1"], ["a"], ["b"], ["0"]]


def test_a_full_case_goes_on_in_another(office, ana, monkeypatch):
    monkeypatch.setattr(grouping, "CASE_POSTS", 2)
    for n in range(5):
        office.post(str(n), WAVE)
    assert ana.queue() == [["0", "1"], ["2", "3"], ["4"]]


def test_the_next_case_costs_the_same_in_a_long_queue(office, ana):
    def steps_of_sqlite(flags):
        model = flag_of("0", UNLIKE[0], "self")
        apart = (replace(model, post_id=f"{flags}/{n}", flag_id=f"{flags}/{n}", area="self_harm") for n in range(flags))
        office.desk.flags.add((flag, time.time()) for flag in apart)
        steps, connection = [], office.desk.database._connection
        connection.set_progress_handler(lambda: steps.append(1), 1)
        assert (bool(ana.next()), ana.next(language="zh")) == (True, None)
        connection.set_progress_handler(None, 1)
        return len(steps)

    short = steps_of_sqlite(10)
    assert steps_of_sqlite(1000) < 1.2 * short


def test_a_decision_covers_what_was_shown_and_a_later_repeat_appears(office, ana):
    office.post("seen", WAVE)
    case = ana.next()
    office.post("unseen", WAVE)
    assert ana.decide(case, action="removed").json() == {"recorded": 1}
    assert ana.queue() == [["unseen"]]
    ana.decide(ana.next(), "literal")
    office.post("later", WAVE)
    assert ana.queue() == [["later"]]
    assert {each.post_id: each.action for each in office.store.verdicts()} == {"seen": "removed", "unseen": None}


def test_a_case_is_with_one_tab_and_a_lapsed_hold_is_refused(office, ana):
    office.post("1", UNLIKE[0])
    case, other_tab = ana.next(), office.sign_in("ana")
    assert other_tab("next", tab=other_tab.tab) == {"case": None, "waiting": 0, "with_others": 1}
    assert other_tab.decide(case).status_code == 409
    office.desk.database.query("UPDATE holds SET until = 0")
    assert "lapsed" in ana.decide(case).json()["error"]
    assert other_tab.next() == case
    assert ana("watch", tab=ana.tab, case=case["id"], flags=numbers(case))["state"] == "taken"
    assert office.said() == {}


def test_a_request_that_is_sent_again_counts_once_even_after_its_undo(office, ana):
    office.post("1", UNLIKE[0])
    case = ana.next()
    assert [ana.decide(case, id="same").json() for _ in range(2)] == [{"recorded": 1}] * 2
    assert [ana("undo", tab=ana.tab, decision="same")["case"] for _ in range(2)] == [case["id"]] * 2
    ana.decide(case, id="same")
    assert (office.said(), len(ana("history")["decisions"])) == ({}, 2)


def test_undoing_a_corrected_proposal_brings_back_the_original(office, ana):
    office.post("1", "weed and zorblat")
    miss = {"flag": numbers(ana.next())[0], "field": "text", "start": 9, "end": 16, "category": "substances"}
    for meaning in ("a drug", "a wrong guess"):
        ana.change("report", **miss, meaning=meaning)
    ana.undo()
    assert [each.meaning for each in office.store.proposals()] == ["a drug"]
    ana.undo()
    assert (office.store.proposals(), ana("last", tab=ana.tab)) == ([], {"last": None})


@pytest.mark.parametrize(("start", "end"), [(0, 4), (1, 3), (5, 5), (5, 900)])
def test_a_flagged_term_or_no_term_cannot_be_reported_as_missed(office, ana, start, end):
    office.post("1", "weed and zorblat")
    miss = {"flag": numbers(ana.next())[0], "field": "text", "category": "substances"}
    assert (ana.change("report", **miss, start=start, end=end).status_code, office.said()) == (409, {})


def test_a_verdict_from_elsewhere_closes_a_flag_whichever_comes_first(office, ana):
    office.store.add([verdict("0", sentence=UNLIKE[0])])
    for n in range(3):
        office.post(str(n), UNLIKE[n])
    office.store.add([verdict("1", sentence=UNLIKE[1])])
    assert ana.queue() == [["2"]]
    office.store.add([verdict("0", "withdrawn", sentence=UNLIKE[0], minute=1)])
    assert ana.queue() == [["0"], ["2"]]


def test_a_correction_keeps_the_action_and_the_history_keeps_both(office, ana):
    office.post("1", UNLIKE[0], author_id="a")
    office.post("2", "selling coke", "mention", author_id="b")
    ana.decide(ana.next(), action="removed")
    ana.decide(ana.next(), "literal")
    for search in ({"post": "1"}, {"author": "a"}, {"term": "WEED"}):
        (found,) = ana("history", **search)["decisions"]
    serials = [found["verdicts"][0]["serial"]]
    ana.change("correct", serials=serials, verdict="literal")
    assert "changed since" in ana.change("correct", serials=serials, verdict="unclear").json()["error"]
    serials = [ana("history", post="1")["decisions"][0]["verdicts"][0]["serial"]]
    ana.change("correct", serials=serials, verdict="euphemistic", intent="seek")
    shown = [(each["verdict"], each["action"], each["replaced"]) for each in ana("history", post="1")["decisions"]]
    assert shown == [("euphemistic", "removed", False), ("literal", "removed", True), ("euphemistic", "removed", True)]
    office.store.add([Erasure(author_id="a", erased_at=datetime.now(UTC))])
    assert [each["verdicts"][0]["post_id"] for each in ana("history")["decisions"]] == ["2"]
    assert b"the station" not in office.files()


def test_the_history_comes_a_page_at_a_time(office, ana):
    office.store.add(verdict(str(n), minute=n) for n in range(45))
    first = ana("history")
    second = ana("history", before=first["before"])
    posts = [each["verdicts"][0]["post_id"] for each in first["decisions"] + second["decisions"]]
    assert (posts, second["before"]) == ([str(n) for n in reversed(range(45))], None)


def test_a_verdict_waits_in_the_outbox_until_kafka_has_it_unless_it_is_erased(office, ana):
    def refuse(_):
        raise TimeoutError

    for n in range(2):
        office.post(str(n), UNLIKE[n])
        ana.decide(ana.next())
    with pytest.raises(TimeoutError):
        office.desk.outbox.send_some(refuse)
    office.store.add([Erasure(post_id="0", erased_at=datetime.now(UTC))])
    sent = []
    assert [office.desk.outbox.send_some(sent.extend) for _ in range(2)] == [True, False]
    assert (sent, office.store.add(sent)) == (list(office.store.verdicts()), 0)


def test_the_overview_counts_decisions_and_not_repeats(office, ana):
    for n in range(5):
        office.post(str(n), f"{WAVE} {n}")
    ana.decide(ana.next(), "literal")
    office.post("right", UNLIKE[0])
    ana.decide(ana.next())
    for n, age in enumerate([0] * 3 + [86_400] * 4):
        office.post(f"d{n}", "he passed away", "mention", age=age)
    shown = ana("overview", hours=24)
    assert (shown["precision"], shown["rising"]) == ([["weed", 1, 1]], [["weed", 6, 0]])
    assert shown["totals"] == {"flags": 9, "decisions": 2, "waiting": 7}
    assert shown["areas"] == [["death", 7, pytest.approx(time.time() - 86_400, abs=600)]]


def test_the_hourly_counts_follow_deletes_erasures_and_expiry(office, ana):
    for n, age in enumerate([0, 0, 0, 3000, 20_000]):
        office.post(str(n), UNLIKE[0], age=age)
    office.desk.flags.add([(Retraction(post_id="0", reason="deleted", revision=2), time.time())])
    office.store.add([Erasure(post_id="1", erased_at=0)])

    def counted():
        return [ana("overview", hours=hours)["totals"]["flags"] for hours in (2, 23, 24)]

    assert counted() == [3, 4, 4]
    office.desk.flags.forget_before(time.time() - 10_000)
    assert counted() == [3, 3, 3]
    office.desk.flags.forget_before(time.time() + 1)
    assert office.store.database.query("SELECT * FROM hourly_flags") == []


def test_an_odd_flag_does_not_block_the_queue(office, ana):
    (stretched,) = office.post("1", "weed".replace("e", "e\u200b" + "\u200b" * 150))
    office.desk.flags.add([(replace(stretched, sentence=stretched.sentence + "!"), time.time())])
    odd = {"start": 90, "end": 94}, {"category": "A Bad! name"}, {"author_id": ""}, {"term": ""}, {"start": -1}
    office.desk.flags.add((replace(flag_of(f"odd{n}", UNLIKE[0]), **each), time.time()) for n, each in enumerate(odd))
    while case := ana.next():
        assert ana.decide(case).status_code == 200
    assert ("1", stretched.text) in office.said()
