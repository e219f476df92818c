"""Apache Kafka set up as a managed one is: OAUTHBEARER, ACLs, and Event Hubs' limit on a request."""

import json
import subprocess
import sys
import time

import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from pydantic import ValidationError

from jointedi_agents.kafka.connection import admin_client
from jointedi_agents.kafka.rights import NoRight, require_right
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.tokens import BearerTokens
from jointedi_agents.kafka.topics import existing_topics
from jointedi_bench.cluster import Cluster
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_bench.process import free_port
from jointedi_core.errors import JointEDIError, Unavailable
from tests.token_endpoint import SECRET, TokenEndpoint, make_token

DEATH = b'{"id": "1", "text": "Our dear neighbour passed away last night."}'


@pytest.fixture(scope="module")
def managed(kafka_installed, certificates, tmp_path_factory):
    login = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required"
    options = 'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka"'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "keystore.pem",
        "sasl.enabled.mechanisms": "OAUTHBEARER",
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": f"{login} {options};",
        # A connection then ends with its token.
        "connections.max.reauth.ms": 3_600_000,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        # The tests' own clients, on the plain listener.
        "super.users": "User:ANONYMOUS",
        "socket.request.max.bytes": 1_046_528,
    }
    port = free_port()
    with ApacheKafka(tmp_path_factory.mktemp("managed"), listeners={"SASL_SSL": port}, properties=properties) as broker:
        broker.login = {"broker": f"127.0.0.1:{port}", "kafka_ca": certificates / "ca.pem", "kafka_sasl": "OAUTHBEARER"}
        yield broker


@pytest.fixture
def endpoint():
    with TokenEndpoint() as endpoint:
        yield endpoint


def client_of(endpoint, name="agent"):
    login = {"kafka_username": name, "kafka_password": SECRET, "kafka_token_scope": "kafka"}
    return {"kafka_sasl": "OAUTHBEARER", "kafka_token_url": endpoint.url, **login}


@pytest.fixture
def tenant(managed, endpoint, tmp_path):
    """Its commands log in with a token, and have just the rights that the manual lists."""
    with Cluster(managed.address, tmp_path, partitions=12).with_topics() as cluster:
        login = managed.login | client_of(endpoint, cluster.group) | {"kafka_token_extensions": "pool=a,cluster=b"}
        cluster.settings |= login
        cluster.login, topics = KafkaSettings(**login), cluster.topics
        set_right(cluster, "READ", cluster.group, kind="GROUP")
        set_right(cluster, "READ", topics.posts_topic)
        set_right(cluster, "DESCRIBE", topics.feedback_topic)
        for topic in (topics.flags_topic, topics.samples_topic, topics.dead_topic):
            set_right(cluster, "WRITE", topic)
        yield cluster


def set_right(cluster, right, name, permission="ALLOW", kind="TOPIC"):
    resource = ResourcePattern(ResourceType[kind], name)
    acl = ACL(f"User:{cluster.group}", "*", ACLOperation[right], ACLPermissionType[permission], resource)
    with admin_client(cluster.kafka) as admin:
        assert not admin.create_acls([acl])["failed"]
        while not admin.describe_acls(acl)[0]:
            time.sleep(0.05)


def flag_count(cluster):
    return len(list(read_topic(cluster.kafka.broker, cluster.topics.flags_topic)))


def test_an_agent_outlives_its_tokens_and_an_endpoint_that_is_away(tenant, endpoint):
    examined = tenant.command("doctor", check=False)
    assert examined.returncode == 0, examined.stdout
    endpoint.seconds = 4
    agent = tenant.start_agent()
    tenant.send([(None, DEATH)])
    tenant.wait_until_committed(agent)
    endpoint.status = 503
    agent.wait_for(lambda: "no token to log in" in agent.output())
    tenant.send([(None, DEATH)])
    endpoint.status, endpoint.seconds = 200, 600
    tenant.wait_until_committed(agent)
    assert flag_count(tenant) >= 2
    assert not any(secret in agent.output() for secret in (SECRET, *endpoint.issued))


def test_a_token_file_is_read_anew_and_a_refused_token_is_told(managed, tmp_path):
    settings = KafkaSettings(**managed.login, kafka_token_file=(file := tmp_path / "token"))
    with pytest.raises(JointEDIError, match="Cannot read"):
        existing_topics(settings)
    file.write_text(make_token("stranger", 600, scope="mail"))
    with pytest.raises(JointEDIError, match="the token's scope"):
        existing_topics(settings)
    file.write_text(make_token("stranger", 600) + "\r\n", encoding="utf-8-sig")
    assert existing_topics(settings) == []


def test_a_token_is_kept_until_it_is_old_and_used_until_it_expires(endpoint, monkeypatch):
    tokens, now = BearerTokens(KafkaSettings(**client_of(endpoint))), time.monotonic()
    assert [tokens.current(), tokens.current()] == endpoint.issued * 2
    endpoint.status = 503
    monkeypatch.setattr(time, "monotonic", lambda: now + 500)
    assert [tokens.current()] == endpoint.issued
    monkeypatch.setattr(time, "monotonic", lambda: now + 700)
    with pytest.raises(Unavailable):
        tokens.current()
    with pytest.raises(JointEDIError, match=r"refuses the login.*--kafka-password"):
        BearerTokens(KafkaSettings(**client_of(endpoint) | {"kafka_password": "wrong"})).current()


@pytest.mark.parametrize(
    ("status", "answer", "is_an_outage", "said"),
    [
        (429, {"error": "slow_down", "error_description": SECRET}, True, "overloaded"),
        (400, {"error": "invalid_scope", "error_description": SECRET}, False, "refuses the login"),
        (302, {}, False, "gave no token"),
        (200, {"error": SECRET}, False, "gave no token"),
        (200, [SECRET], False, "gave no token"),
        (200, {"access_token": SECRET}, False, "gave no token"),
        (200, {"access_token": "a", "expires_in": SECRET}, False, "gave no token"),
    ],
)
def test_an_answer_with_no_token_is_told_apart_and_never_quoted(endpoint, status, answer, is_an_outage, said):
    endpoint.status, endpoint.answer = status, json.dumps(answer).encode()
    with pytest.raises(JointEDIError, match=said) as raised:
        BearerTokens(KafkaSettings(**client_of(endpoint))).current()
    assert (isinstance(raised.value, Unavailable), SECRET in str(raised.value)) == (is_an_outage, False)


def test_the_secret_is_not_sent_in_clear_beyond_loopback(endpoint, monkeypatch):
    monkeypatch.setattr("jointedi_agents.service.tls.is_loopback", lambda _: False)
    with pytest.raises(JointEDIError, match="would travel in clear"):
        BearerTokens(KafkaSettings(**client_of(endpoint))).current()
    assert endpoint.issued == []
    assert [BearerTokens(KafkaSettings(**client_of(endpoint), allow_cleartext=True)).current()] == endpoint.issued


def test_authlib_is_not_imported_before_a_token_is_asked_for():
    program = "import sys, jointedi_agents.kafka.tokens; sys.exit('authlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize(
    "login",
    [
        {"kafka_sasl": "OAUTHBEARER"},
        {"kafka_sasl": "OAUTHBEARER", "kafka_username": "a", "kafka_password": "b"},
        {"kafka_sasl": "OAUTHBEARER", "kafka_token_file": "token", "kafka_username": "a"},
        {"kafka_token_file": "token"},
    ],
)
def test_half_a_login_is_refused(login):
    with pytest.raises(ValidationError, match="OAUTHBEARER"):
        KafkaSettings(**login)


def test_a_refused_write_ends_the_agent_and_then_stops_it_from_starting(tenant):
    dead = tenant.topics.dead_topic
    agent = tenant.start_agent()
    set_right(tenant, "WRITE", dead, "DENY")
    tenant.send([(None, b"{")])
    refusal = f"may not write the topic {dead};"
    agent.wait_for(lambda: not agent.running)
    assert (agent.stop(), refusal in agent.output(), tenant.lag()) == (1, True, 1)
    (line,) = tenant.command("run", check=False).stderr.splitlines()
    assert refusal in line
    set_right(tenant, "READ", tenant.group, "DENY", kind="GROUP")
    (line,) = (line for line in tenant.command("doctor", check=False).stdout.splitlines() if line.startswith("FAIL"))
    assert refusal in line
    assert f"may not read the group {tenant.group};" in line
    with pytest.raises(NoRight, match="the topic hidden;"):
        require_right(tenant.login, "WRITE", ["hidden"])


def test_no_request_is_too_large_and_a_refused_read_ends_the_agent(tenant):
    """Records for twelve partitions could otherwise share one request."""
    tenant.kafka = tenant.kafka.model_copy(update={"kafka_request_bytes": 1_000_000})
    tenant.send([(b"%d" % n, b"{" * size) for n, size in enumerate([120_000] * 40 + [999_900])] + [(None, DEATH)])
    passed = json.dumps({"id": "2", "text": "Our dear neighbour passed away last night. " * 300, "pad": "x" * 15_000})
    tenant.send([(None, passed.encode())])
    agent = tenant.start_agent("--kafka-request-bytes", 1_000_000, "--pass-field", "pad")
    tenant.wait_until_committed(agent)
    letters = [len(letter.value() or b"") for letter in read_topic(tenant.kafka.broker, tenant.topics.dead_topic)]
    assert (sorted(letters), flag_count(tenant) > 100) == ([0] + [120_000] * 40, True)
    assert "Holding the batch" not in agent.output()
    set_right(tenant, "READ", tenant.topics.posts_topic, "DENY")
    agent.wait_for(lambda: not agent.running)
    assert f"may not read the topic {tenant.topics.posts_topic};" in agent.output()


def test_event_hubs_gets_its_limit_unasked():
    assert KafkaSettings(broker="team.servicebus.windows.net:9093").request_bytes < 1_046_528
