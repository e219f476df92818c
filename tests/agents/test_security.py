import json

import pytest

from jointedi_agents.judging.cache.redis_store import RedisStore
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.client import RemoteScorer
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_bench.drills.redis_server import RedisServer
from jointedi_bench.process import free_port
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from tests.certificates import PASSWORD, USER

LOGIN = {"kafka_username": USER, "kafka_password": PASSWORD}


@pytest.mark.parametrize("kind", ["mutual TLS", "PLAIN", "SCRAM-SHA-512"])
def test_every_client_works_on_a_secured_cluster(cluster, kafka, certificates, tmp_path, kind):
    cluster.settings["kafka_ca"] = certificates / "ca.pem"
    if kind == "mutual TLS":
        identity = {"kafka_cert": certificates / "client.pem", "kafka_key": certificates / "client.key"}
        cluster.settings |= identity | {"broker": kafka.listeners["SSL"]}
    else:
        cluster.settings |= LOGIN | {"broker": kafka.listeners["SASL_SSL"], "kafka_sasl": kind}
    (file := tmp_path / "posts.jsonl").write_text(json.dumps({"text": "Our dear neighbour passed away last night."}))
    cluster.command("produce", file)
    agent = cluster.start_agent()
    cluster.wait_until_committed(agent)
    assert [flag["category"] for flag in cluster.flags()] == ["death"]
    assert PASSWORD not in agent.output()


@pytest.mark.parametrize(
    ("listener", "ca", "password", "cause"),
    [
        ("SASL_SSL", "ca.pem", "wrong-horse", "login"),
        ("SASL_SSL", "stranger.pem", PASSWORD, "--kafka-ca"),
        ("SASL_PLAINTEXT", None, PASSWORD, "TLS"),
    ],
)
def test_a_refused_connection_is_one_line(cluster, kafka, certificates, listener, ca, password, cause):
    cluster.settings |= LOGIN | {"broker": kafka.listeners[listener], "kafka_sasl": "PLAIN", "kafka_password": password}
    cluster.settings["kafka_ca"] = certificates / ca if ca else ""
    result = cluster.command("topics", check=False)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, cause in line, password in line) == (1, True, False)


def test_sasl_goes_in_clear_only_when_allowed(cluster, kafka):
    cluster.settings |= LOGIN | {"broker": kafka.listeners["SASL_PLAINTEXT"], "kafka_sasl": "PLAIN"}
    assert "exists" in cluster.command("topics", "--allow-cleartext").stdout


@pytest.mark.parametrize(("ca", "stored"), [("ca.pem", b"1"), ("stranger.pem", None)])
def test_redis_over_tls_with_a_password(redis_installed, certificates, tmp_path, ca, stored):
    port = free_port()
    tls = ["--tls-port", str(port), "--tls-auth-clients", "no", "--requirepass", PASSWORD]
    files = ["--tls-cert-file", certificates / "server.pem", "--tls-key-file", certificates / "server.key"]
    with RedisServer(tmp_path, [*tls, *files]):
        url = f"rediss://127.0.0.1:{port}"
        store = RedisStore(CacheSettings(redis=url, redis_password=PASSWORD, redis_ca=certificates / ca))
        store.set_many({b"a": b"1"})
        store.flush()
        assert store.get_many([b"a"]) == [stored]


def test_the_worker_over_tls(cluster, certificates):
    files = ["--worker-cert", certificates / "server.pem", "--worker-key", certificates / "server.key"]
    cluster.start_worker("--worker-token", "t0ken", *files)
    settings = {"worker": cluster.settings["worker"].replace("http", "https"), "worker_token": "t0ken"}
    assert RemoteScorer(RemoteSettings(**settings, worker_ca=certificates / "ca.pem")).version.startswith("compact-")
    with pytest.raises(ScorerUnavailable, match="not trusted"):
        _ = RemoteScorer(RemoteSettings(**settings)).version


@pytest.mark.parametrize(
    "connect",
    [
        lambda: RedisStore(CacheSettings(redis=f"redis://:{PASSWORD}@cache.invalid")),
        lambda: RemoteScorer(RemoteSettings(worker="http://worker.invalid", worker_token=PASSWORD)),
    ],
)
def test_a_secret_is_refused_a_clear_path_before_any_connection(connect):
    with pytest.raises(JointEDIError, match="in clear") as raised:
        connect()
    assert PASSWORD not in str(raised.value)
