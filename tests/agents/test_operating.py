"""Switching models, metrics, the canary and the doctor, on Apache Kafka."""

import json
import shutil
import urllib.request

from kafka.admin import ConfigResource, ConfigResourceType

from jointedi_agents.kafka.connection import admin_client
from jointedi_agents.service.probes import Health
from jointedi_bench.cluster import scrape
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_bench.process import free_port
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL

DEATH = b'{"id": "1", "text": "Our dear neighbour passed away last night."}'


def test_a_promotion_and_its_rollback_reach_the_stream_with_no_restart(cluster, redis_server, tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "other")
    manifest = Manifest.read(folder)
    manifest.calibration["stream"]["en"].threshold = 0.123
    manifest.write(folder)
    worker = cluster.start_worker()
    agent = cluster.start_agent("--redis", redis_server.url)
    for switches, change in enumerate([("list",), ("promote", folder), ("rollback",)]):
        cluster.command("models", *change)
        worker.wait_for(lambda due=switches: worker.output().count("Model in service") == due)
        cluster.send([(b"k", DEATH)])
        cluster.wait_until_committed(agent)
    old, new, restored = (flag | {"source": None} for flag in cluster.flags())
    assert (new["model_version"], new["threshold"]) == (manifest.version, 0.123)
    assert restored == old != new


def test_metrics_samples_and_the_canary_with_two_processes(cluster):
    silent = cluster.command("canary", "--wait-seconds", "0.1", check=False)
    assert (silent.returncode, "No answer from partition 0, 1, 2, 3" in silent.stderr) == (1, True)
    port = free_port()
    agents = cluster.start_agent("--processes", 2, "--metrics-port", port, "--sample-share", 1)
    agents.wait_for(lambda: agents.output().count("Agent ready") > 1)
    cluster.send([(None, DEATH), (None, b"{"), (None, b'{"id": "2", "text": "The train was late again."}')])
    assert cluster.command("canary").stdout.count("answered") == 4
    cluster.wait_until_committed(agents)
    counts = scrape(port) + scrape(port + 1)
    assert min(counts[f"jointedi_{name}"] for name in ("records_total/failed", "flags_total/death")) >= 1
    assert urllib.request.urlopen(f"http://127.0.0.1:{port}/ready").status == 200
    samples = [
        json.loads(message.value()) for message in read_topic(cluster.kafka.broker, cluster.topics.samples_topic)
    ]
    assert {(sample["type"], sample["text"]) for sample in samples} == {("sample", "late")}
    assert {flag["post_id"] for flag in cluster.flags()} == {"1"}
    assert agents.stop() == 0


def test_a_service_that_stops_beating_is_not_live():
    health = Health()
    assert health.live
    health.beat(quiet_for=0)
    assert not health.live


def test_the_doctor_names_each_fix(cluster, redis_server):
    assert "FAIL" not in cluster.command("doctor", "--redis", redis_server.url).stdout
    redis_server.kill()
    with admin_client(cluster.kafka) as admin:
        compact = {"cleanup.policy": "compact"}
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, cluster.topics.flags_topic, compact)])
    worker = f"http://127.0.0.1:{free_port()}"
    result = cluster.command("doctor", "--redis", redis_server.url, "--worker", worker, check=False)
    failures = {line.split()[1]: line for line in result.stdout.splitlines() if line.startswith("FAIL")}
    assert (result.returncode, list(failures)) == (1, ["worker", "cache", "topics"])
    assert "start `jointedi worker`" in failures["worker"]
    assert "cleanup.policy=delete" in failures["topics"]
