"""The real commands, on Apache Kafka."""

import base64
import json
import signal

import pytest
from confluent_kafka import Producer
from kafka.admin import ConfigResource, ConfigResourceType

from jointedi_agents.kafka.connection import admin_client
from jointedi_agents.kafka.sending import send_all
from jointedi_bench.cluster import Cluster, json_lines, scrape, totals
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_bench.drills.faults.heavy import heavy_records
from jointedi_bench.drills.posts import numbered_posts
from jointedi_bench.process import free_port
from jointedi_core.records import read_record
from jointedi_core.standing import fate_of

DEATH = "Our dear neighbour passed away last night."
DRUGS = "anyone got weed for sale near campus"


def record(post_id, text=DEATH):
    return None, json.dumps({"id": post_id, "text": text}).encode()


def post_ids(cluster, *filters):
    return sorted({flag["post_id"] for flag in cluster.flags(*filters)})


def comparable(flags):
    return {flag["flag_id"]: flag | {"source": None} for flag in flags}


def test_the_stream_equals_scan_and_a_second_pass_comes_from_redis(cluster, redis_server, tmp_path):
    posts = [*numbered_posts(1500, variety=40), {"text": DEATH}, {"id": "m", "content": f"<p>{DRUGS}</p>"}]
    (file := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    worker = cluster.start_worker()
    counts = []
    for _ in range(2):
        agent = cluster.start_agent("--redis", redis_server.url)
        cluster.command("produce", file)
        cluster.wait_until_committed(agent)
        assert agent.stop() == 0
        counts.append(totals(agent))
    scanned, streamed = json_lines(cluster.command("scan", file).stdout), cluster.flags()
    assert len(streamed) == 2 * len(scanned) > 400
    assert comparable(streamed) == comparable(scanned)
    assert [count["judged"] for count in counts] == [len(posts)] * 2
    assert counts[0]["scored"] > counts[1]["scored"] == 0
    assert "passed away" not in agent.output() + worker.output()
    message = next(read_topic(cluster.kafka.broker, cluster.topics.flags_topic))
    flag = json.loads(message.value())
    assert message.key().decode() == flag["post_id"]
    names = ("category", "severity", "area", "intent", "priority")
    assert message.headers() == [(name, str(flag[name]).encode()) for name in names]


def test_each_intent_can_have_a_topic_and_tail_filters_and_sorts(cluster):
    cluster.settings["flags_topic"] = f"{cluster.group}.{{severity}}.{{intent}}"
    texts = {"grief": DEATH, "offer": "weed for sale, message me", "risk": "I am going to end it all tonight, goodbye"}
    cluster.send([record(*post) for post in texts.items()])
    cluster.wait_until_committed(cluster.start_agent())
    topics = {"grief": "polite.mention", "offer": "coded.offer", "risk": "coded.self"}
    for post_id, topic in topics.items():
        assert next(read_topic(cluster.kafka.broker, f"{cluster.group}.{topic}")).key().decode() == post_id
    assert [flag["post_id"] for flag in cluster.flags("--sort", "priority")] == ["risk", "offer", "grief"]
    assert (post_ids(cluster, "--intent", "offer"), post_ids(cluster, "--min-priority", 0.9)) == (["offer"], ["risk"])


def test_every_record_is_judged_skipped_or_dead_lettered(cluster):
    bad = [b"{secret", b"\xff\xfe", b'{"text": "' + b"x" * 3_000_000 + b'"}']
    skipped = [(b"tombstone", None), (None, b'{"did": "did:plc:d", "kind": "identity"}')]
    cluster.send([record("1"), *((b"k", value) for value in bad), *skipped, record("2")])
    agent = cluster.start_agent()
    cluster.wait_until_committed(agent)
    agent.stop()
    assert [totals(agent)[name] for name in ("records", "judged", "skipped", "failed")] == [7, 2, 2, 3]
    assert post_ids(cluster) == ["1", "2"]
    letters = json_lines(cluster.command("dead", "list").stdout)
    assert [base64.b64decode(letter["value_base64"]) for letter in letters] == bad
    for letter, cause in zip(letters, ("not JSON", "not UTF-8", "200,000"), strict=True):
        assert cause in letter["reason"]
    assert "secret" not in agent.output()


def test_a_wrong_mapping_is_told_and_its_posts_can_be_replayed(cluster):
    cluster.send([(None, json.dumps({"uid": number, "says": DEATH}).encode()) for number in range(3)])
    agent = cluster.start_agent()
    cluster.wait_until_committed(agent)
    agent.stop()
    assert "no record has a text field, only uid, says" in agent.output()
    assert [cluster.command("dead", "replay").stdout.split()[1] for _ in range(2)] == ["3", "0"]
    cluster.wait_until_committed(cluster.start_agent("--text-field", "says", "--id-field", "uid"))
    assert post_ids(cluster) == ["0", "1", "2"]


def test_a_replay_does_not_bring_back_a_post_that_was_deleted_meanwhile(cluster):
    posts = [(name.encode(), json.dumps({"id": name, "says": DEATH}).encode()) for name in ("deleted", "kept")]
    cluster.send([*posts, (b"deleted", None)])
    cluster.wait_until_committed(agent := cluster.start_agent())
    agent.stop()
    cluster.command("dead", "replay")
    cluster.wait_until_committed(cluster.start_agent("--text-field", "says"))
    records = [read_record(each.value()) for each in read_topic(cluster.kafka.broker, cluster.topics.flags_topic)]
    flags, retractions = ([each for each in records if each.type == kind] for kind in ("flag", "retraction"))
    assert {flag.post_id: fate_of(flag, retractions).stands for flag in flags} == {"deleted": False, "kept": True}


def test_a_dead_letter_too_large_for_its_topic_points_to_its_origin(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path) as cluster:
        with admin_client(cluster.kafka) as admin:
            admin.create_topics({cluster.topics.dead_topic: {"configs": {"max.message.bytes": "5000"}}})
        cluster.with_topics().send([(b"k", b"{" * 9000), (b"k", b"small"), record("1")])
        agent = cluster.start_agent()
        cluster.wait_until_committed(agent)
        agent.stop()
        letters = json_lines(cluster.command("dead", "list").stdout)
        assert {letter["value_base64"] for letter in letters} == {None, base64.b64encode(b"small").decode()}
        cluster.command("dead", "replay")
        values = [message.value() for message in read_topic(kafka.address, cluster.topics.posts_topic)]
        assert values.count(b"{" * 9000) == 2


def test_compressed_and_transactional_input(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path, partitions=1).with_topics() as cluster:
        topic, options = cluster.topics.posts_topic, {"bootstrap.servers": kafka.address}
        for codec in ("gzip", "snappy", "lz4", "zstd"):
            producer = Producer(options | {"compression.type": codec})
            producer.produce(topic, record(codec, DEATH + " so sad" * 200)[1])
            producer.flush()
        producer = Producer(options | {"transactional.id": cluster.group})
        producer.init_transactions()
        for name in ("first", "aborted", "last"):
            producer.begin_transaction()
            for _ in range(30):
                producer.produce(topic, record(name)[1])
            producer.flush()
            producer.abort_transaction() if name == "aborted" else producer.commit_transaction()
        cluster.wait_until_committed(cluster.start_agent(), markers=1)
        assert post_ids(cluster) == ["first", "gzip", "last", "lz4", "snappy", "zstd"]


def test_compacted_input(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path) as cluster:
        topic = cluster.topics.posts_topic
        eager = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
        with admin_client(cluster.kafka) as admin:
            admin.create_topics({topic: {"num_partitions": 1, "configs": eager}})
        cluster.with_topics().send([(b"a", record("kept")[1])] + [(b"b", record("edited")[1])] * 200)
        cluster.send([(b"c", record("newest")[1])])
        kafka.wait_for(lambda: len(list(read_topic(kafka.address, topic))) < 200, 60)
        cluster.wait_until_committed(cluster.start_agent())
        assert post_ids(cluster) == ["edited", "kept", "newest"]


def test_a_topic_that_is_made_anew_is_read_from_its_start(cluster):
    cluster.send([record("old")] * 40)
    agent = cluster.start_agent()
    cluster.wait_until_committed(agent)
    with admin_client(cluster.kafka) as admin:
        admin.delete_topics([cluster.topics.posts_topic])
        agent.wait_for(lambda: cluster.topics.posts_topic not in admin.list_topics())
    cluster.with_topics().send([record("new")])
    cluster.wait_until_committed(agent)
    assert post_ids(cluster) == ["new", "old"]


def test_a_topic_for_each_category(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path) as cluster:
        cluster.settings |= {"flags_topic": cluster.group + ".flags.{category}", "partitions": 1}
        assert f"created {cluster.group}.flags.body-functions-parts" in cluster.command("topics").stdout
        cluster.send([record("1"), record("2", DRUGS)])
        cluster.wait_until_committed(cluster.start_agent())
        assert [message.key() for message in read_topic(kafka.address, f"{cluster.group}.flags.death")] == [b"1"]
        assert post_ids(cluster, "--category", "substances") == ["2"]
        assert post_ids(cluster, "--severity", "polite") == ["1"]
        with admin_client(cluster.kafka) as admin:
            resource = ConfigResource(ConfigResourceType.TOPIC, f"{cluster.group}.flags.death")
            assert "1209600000" in str(admin.describe_configs([resource]))


def test_from_latest_skips_only_what_came_before_the_group(cluster):
    cluster.send([record("old")])
    cluster.start_agent("--from", "latest").stop()
    cluster.send([record("while down")])
    cluster.wait_until_committed(cluster.start_agent("--from", "latest"))
    assert post_ids(cluster) == ["while down"]


def test_an_absent_model_holds_posts_back_and_the_agent_stays_in_its_group(cluster):
    worker = cluster.start_worker()
    agent = cluster.start_agent("--metrics-port", port := free_port())
    worker.kill()
    cluster.send([record(str(number)) for number in range(9000)])
    agent.wait_for(lambda: agent.output().count("Holding the batch") > 5)
    assert (cluster.lag(), scrape(port)["jointedi_ready"]) == (9000, 0)
    worker.start()
    cluster.wait_until_committed(agent)
    agent.wait_for(lambda: scrape(port)["jointedi_ready"])
    assert (len(cluster.flags()), agent.output().count("Agent ready")) == (9000, 1)


def test_sigterm_finishes_the_batch_in_hand(cluster):
    worker = cluster.start_worker()
    agent = cluster.start_agent()
    worker.kill()
    cluster.send([record("1")])
    agent.wait_for(lambda: "Holding the batch" in agent.output())
    agent.signal(signal.SIGTERM)
    worker.start()
    assert (agent.stop(), cluster.lag(), post_ids(cluster)) == (0, 0, ["1"])


def test_a_post_passes_heavy_ones_and_stopping_leaves_those_for_the_next_agent(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path, partitions=1).with_topics() as cluster:
        heavy = heavy_records("heavy", 18)
        cluster.send([*((None, value) for value in heavy.values()), record("ordinary")])
        agent = cluster.start_agent()

        def flagged():
            return {message.key().decode() for message in read_topic(kafka.address, cluster.topics.flags_topic)}

        agent.wait_for(lambda: "ordinary" in flagged())
        assert agent.stop() == 0
        unjudged = heavy.keys() - flagged()
        assert cluster.lag() > len(unjudged) > 0


def test_a_trial_beside_other_agents_must_name_its_topics(cluster):
    cluster.start_agent()
    cluster.settings["group"] = f"{cluster.group}-trial"
    del cluster.settings["dead_topic"], cluster.settings["samples_topic"]
    (line,) = cluster.command("run", check=False).stderr.splitlines()
    advice = line.partition("such as ")[2].removesuffix(".").split()
    assert advice[::2] == ["--dead-topic", "--samples-topic"]
    assert cluster.start_agent(*advice).running


def test_a_lexicon_change_goes_live_and_a_broken_one_does_not(cluster, tmp_path):
    (lexicon := tmp_path / "team.csv").write_text("term,enabled\n")
    agent = cluster.start_agent("--lexicon", lexicon)

    def judge(name):
        cluster.send([record(f"{name} death"), record(f"{name} drugs", DRUGS)])
        cluster.wait_until_committed(agent)

    judge("1")
    lexicon.write_text("term,enabled\nweed,no\n")
    agent.wait_for(lambda: agent.output().count("Lexicon in force") == 2)
    judge("2")
    lexicon.write_text("term,enabled\nweed,perhaps\n")
    agent.wait_for(lambda: "keeping the last good one" in agent.output())
    judge("3")
    flags = {flag["post_id"]: flag for flag in cluster.flags()}
    assert sorted(flags) == ["1 death", "1 drugs", "2 death", "3 death"]
    assert (
        "\nweed," in cluster.command("lexicon", "list", "--lexicon-version", flags["1 drugs"]["lexicon_version"]).stdout
    )
    assert len(cluster.command("lexicon", "history").stdout.splitlines()) == 2


@pytest.mark.parametrize("command", ["run", "produce", "tail"])
def test_a_missing_topic_is_one_line(kafka, tmp_path, command):
    (file := tmp_path / "posts.txt").write_text("hello")
    result = Cluster(kafka.address, tmp_path).command(command, *[file] * (command == "produce"), check=False)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "has no topic" in line, "jointedi topics" in line) == (1, True, True)


def test_a_record_too_large_for_its_topic_costs_the_sender_no_other(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path) as cluster, admin_client(cluster.kafka) as admin:
        topic = cluster.topics.posts_topic
        admin.create_topics({topic: {"num_partitions": 1, "configs": {"max.message.bytes": "5000"}}})
        messages = [(b"%d" % number, b"x" * (9000 if number == 1 else 1000)) for number in range(3000)]
        sent = send_all(cluster.kafka, topic, messages)
    assert (sent.delivered, sent.too_large) == (2999, [b"1"])
