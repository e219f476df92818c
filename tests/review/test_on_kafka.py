"""The real commands on Apache Kafka, with the page in Chromium."""

import json
import re
import signal
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from jointedi_agents.kafka.connection import admin_client, consumer_client
from jointedi_agents.kafka.sending import send_all
from jointedi_agents.kafka.topics import partitions_of
from jointedi_bench.cluster import JOINTEDI, Cluster, clean_environment, json_lines
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.process import Process, free_port
from tests.desk import Client
from tests.doubles import flag_of
from tests.lives import LIVES, TERMS
from tests.screen import Screen


def start_desk(cluster, *options):
    server = cluster.start("review", "--port", port := free_port(), *options, ready_when="Review page ready")
    return server, f"http://127.0.0.1:{port}"


def send(cluster, records):
    cluster.send((key.encode(), json.dumps(record).encode()) for key, record in records)


def exported(cluster, *options):
    return {
        each["post_id"]: each["verdict"] for each in json_lines(cluster.command("feedback", "export", *options).stdout)
    }


@pytest.fixture(scope="module")
def running(kafka, tmp_path_factory):
    """An agent and a desk that share a lexicon file. Each test leaves the queue empty."""
    folder = tmp_path_factory.mktemp("desk")
    (folder / "team.csv").write_text("term,category,meaning\n")
    with Cluster(kafka.address, folder).with_topics() as cluster:
        cluster.settings["lexicon"] = folder / "team.csv"
        yield cluster, cluster.start_agent(), *start_desk(cluster)


def test_a_post_its_edits_and_its_delete_leave_the_queue_right_on_every_platform(running):
    cluster, agent, server, url = running

    def wait_for(server, client, expected):
        def terms():
            cases = client.cases(severity=None)
            return [[flag["term"] for flag in post["flags"]] for case in cases for post in case["posts"]]

        server.wait_for(lambda: terms() == expected, 90)

    def read_again(step, expected):
        """A new store reads the topics from their start. A last flag in each partition shows that it is done."""
        fresh, fresh_url = start_desk(cluster, "--feedback-store", cluster.folder / f"again-{step}.sqlite")
        client = Client(fresh_url).sign_in("ana")
        marker = replace(flag_of("marker", "he passed away"), language="zh")
        markers = [replace(marker, post_id=f"{step}/{n}", flag_id=f"{step}/{n}", severity="coded") for n in range(20)]
        send_all(cluster.kafka, cluster.topics.flags_topic, [(m.post_id.encode(), m.to_json()) for m in markers])
        for each, desk in ((client, fresh), (ana, server)):
            desk.wait_for(lambda c=each: {m.post_id for m in markers} <= set().union(*c.queue(language="zh")))
            while case := each.next(language="zh"):
                each.decide(case, "unclear")
            wait_for(desk, each, expected)
        fresh.kill()

    ana = Client(url).sign_in("ana")
    for step in range(4):
        expected = [[term] for term in TERMS[step : step + 1]] * len(LIVES)
        send(cluster, ((name, life[step]) for name, life in LIVES.items()))
        wait_for(server, ana, expected)
        if step in (1, 3):
            # The platform delivers it all again, backwards, and the desk is killed meanwhile.
            server.kill()
            send(cluster, ((name, record) for name, life in LIVES.items() for record in life[step::-1]))
            # A plain delete has no time, so what follows it is a restore.
            send(cluster, [("plain", LIVES["plain"][step])])
            cluster.wait_until_committed(agent)
            server.start()
            read_again(step, expected)
    files = list((cluster.folder / "state").glob("feedback.sqlite*"))
    server.wait_for(lambda: not any(b"for sale" in path.read_bytes() for path in files), 60)


def test_a_spammers_500_posts_are_one_case_under_a_self_harm_post(running, window):
    cluster, _, server, url = running
    spam = "selling top quality weed, dm me for prices, order number {}"
    send(cluster, ((f"s{n}", {"id": f"s{n}", "author_id": "spammer", "text": spam.format(n)}) for n in range(500)))
    note = {
        "id": "note",
        "author_id": "b",
        "title": "Goodbye",
        "text": "I can't do this.\nI will unalive myself tonight",
    }
    send(cluster, [("note", note)])
    ana = Client(url).sign_in("ana")
    server.wait_for(lambda: list(map(len, ana.queue())) == [1, 500])

    screen = Screen.open(window, url, name="bo")
    screen.shows("the author may be at risk")
    screen.press("w")
    screen.shows("Goodbye")
    with consumer_client(cluster.kafka) as consumer, admin_client(cluster.kafka) as admin:
        admin.delete_records(consumer.end_offsets(partitions_of(consumer, cluster.topics.posts_topic)))
    screen.press("w", "w")
    screen.shows("Kafka no longer has this post")
    screen.press("y")
    screen.shows("A wave of 500 posts")
    expect(screen.case.locator(".post")).to_have_count(500)
    screen.press("y")
    # The order number 420 is a term too, and the page shows each term before it decides.
    while "out of sight" in screen.page.locator("#hint").text_content():
        screen.press("y")
    screen.says("and 499 more")
    expect(screen.page.locator("#empty")).to_contain_text("Nothing waits")
    erased = cluster.command("feedback", "erase", "--author", "spammer").stdout
    assert re.search(r"Erased 500 flagged posts and 5\d\d verdicts", erased)
    assert not re.search("weed|unalive", server.output())
    screen.click("Sign out")


def test_a_proposed_term_goes_live_from_the_page(running, window):
    cluster, agent, _, url = running
    send(cluster, [("p1", {"id": "p1", "text": "selling weed and zorblat, dm me for prices"})])
    screen = Screen.open(window, url, name="lee")
    screen.shows("zorblat")
    screen.select("zorblat")
    screen.press("m")
    screen.page.locator("#meaning").fill("cocaine")
    screen.page.keyboard.press("Enter")
    screen.says("Saved: Missed")
    screen.press("y")
    screen.says("Saved: Confirmed")
    screen.go("Terms")
    screen.click("Try")
    expect(screen.cells("trial", 1)).to_have_text(["flagged"])
    screen.click("Accept into the lexicon")
    expect(screen.cells("changes", 3)).to_have_text(["zorblat"])
    agent.wait_for(lambda: agent.output().count("Lexicon in force") == 2)
    send(cluster, [("p2", {"id": "p2", "text": "selling zorblat, dm me for prices"})])
    screen.go("Queue")
    screen.shows("zorblat: cocaine")
    screen.press("y")
    screen.says("Saved: Confirmed, “zorblat” in post p2")


def test_the_export_is_the_last_word_after_a_frozen_broker_a_dead_one_a_killed_server_and_reloads(
    kafka_installed, tmp_path, window
):
    texts = ["weed at the station", "who likes coke here", "fresh molly, ask me", "got shrooms", "meth is here"]
    flags = [replace(flag_of(str(n), text), priority=0.9 - n / 10) for n, text in enumerate(texts)]
    with ApacheKafka(tmp_path / "kafka") as broker, Cluster(broker.address, tmp_path, 1).with_topics() as cluster:
        send_all(cluster.kafka, cluster.topics.flags_topic, [(b"k", flag.to_json()) for flag in flags])
        server, url = start_desk(cluster)
        screen = Screen.open(window, url, name="ana")

        def decide(number, key):
            screen.shows(texts[number])
            screen.press(key)
            expect(screen.last).to_have_text(re.compile(f"^Saved: .* in post {number}$"))

        decide(0, "y")
        broker.signal(signal.SIGSTOP)
        decide(1, "y")
        screen.page.reload()
        screen.press("z")
        decide(1, "n")
        expect(screen.outage).to_contain_text("Kafka does not answer")

        broker.kill()
        decide(2, "u")
        screen.shows(texts[3])
        server.kill()
        screen.press("n")
        expect(screen.unsaved).to_contain_text("Not saved yet: Everyday sense, “shrooms” in post 3")
        expect(screen.outage).to_contain_text("the review server does not answer")
        screen.page.keyboard.press("y")
        screen.page.close()
        server.start()
        screen = Screen.open(window, url)
        screen.says("Saved: Everyday sense, “shrooms” in post 3")
        decide(4, "y")
        expect(screen.outage).to_contain_text("verdicts will be sent when Kafka is back")

        broker.start()
        expect(screen.outage).to_be_hidden(timeout=120_000)
        ana = Client(url).sign_in("ana")
        server.wait_for(lambda: not ana("status")["unsent"])
        last_word = dict(zip("01234", ["euphemistic", "literal", "unclear", "literal", "euphemistic"], strict=True))
        assert exported(cluster, "--feedback-store", tmp_path / "from-the-topic.sqlite") == last_word
        assert exported(cluster) == last_word
        send_all(cluster.kafka, cluster.topics.flags_topic, [(b"k", flag_of("late", "weed again").to_json())])
        screen.shows("weed again")


def test_the_desk_starts_without_the_decisions_topic_and_sends_them_once_it_is_made(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path, 1).with_topics() as cluster:
        send_all(cluster.kafka, cluster.topics.flags_topic, [(b"k", flag_of("1", "weed").to_json())])
        topic = f"{cluster.topics.decisions_topic}.later"
        server, url = start_desk(cluster, "--decisions-topic", topic)
        assert topic in server.output()
        ana = Client(url).sign_in("ana")
        server.wait_for(ana.next)
        ana.decide(ana.next(), action="removed")
        server.wait_for(lambda: not ana("status")["unsent"])
        assert ana("status")["unsent_decisions"] == 1
        cluster.command("topics", "--decisions-topic", topic)
        server.wait_for(lambda: not ana("status")["unsent_decisions"])


def test_the_demo_asks_for_the_token_and_says_that_it_keeps_nothing(tmp_path, window):
    environment = clean_environment(review_token="secret", state_dir=tmp_path)
    command = [*JOINTEDI, "demo", "--review", "--port", str(port := free_port())]
    with Process(command, tmp_path / "demo.log", ready_when="thrown away", environment=environment) as demo:
        try:
            url = f"http://127.0.0.1:{port}"
            assert Client(url).ask("sign-in", name="ana").status_code == 401
            screen = Screen.open(window, url, token="secret")
            expect(screen.page.locator("#demo")).to_be_visible()
            screen.shows("One post")
            screen.press("w")
            expect(screen.case.locator(".text h3")).to_have_text(["text"])
            expect(screen.case.locator(".more [role=status]")).to_have_count(0)
        finally:
            demo.stop()
