"""Records that Confluent's own serializers wrote, through `run` on Apache Kafka."""

import json
from datetime import UTC, datetime

import pytest
from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format, timestamp_pb2

from jointedi_agents.kafka.schema_registry import RegistryDecoder
from jointedi_agents.service.settings import RegistrySettings
from jointedi_bench.cluster import json_lines
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_core.errors import Unavailable
from tests.registry_stand_in import LOGIN, RegistryStandIn

TEXT = "Our dear neighbour passed away last night."
AVRO = {
    "type": "record",
    "name": "Post",
    "fields": [
        {"name": "id", "type": "string"},
        {"name": "text", "type": ["null", "string"]},
        {"name": "created_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    ],
}
PROTO_FILES = [
    'name: "user.proto" package: "toy" message_type { name: "User" field { name: "id" number: 1 type: TYPE_INT64 } }',
    """name: "post.proto" package: "toy" dependency: ["user.proto", "google/protobuf/timestamp.proto"]
    message_type { name: "Other" }
    message_type { name: "Feed" nested_type { name: "Post"
        field { name: "id" number: 1 type: TYPE_STRING }
        field { name: "text" number: 2 type: TYPE_STRING }
        field { name: "author" number: 3 type_name: ".toy.User" }
        field { name: "created_at" number: 4 type_name: ".google.protobuf.Timestamp" } } }""",
]


def protobuf_post():
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    for text in PROTO_FILES:
        pool.Add(text_format.Parse(text, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("toy.Feed.Post"))


def test_avro_and_protobuf_in_each_framing_wait_for_a_registry_that_is_away(cluster, certificates):
    topic, kind, time = cluster.topics.posts_topic, protobuf_post(), datetime(2026, 3, 4, tzinfo=UTC)
    producer = Producer({"bootstrap.servers": cluster.kafka.broker})
    with RegistryStandIn(certificates / "server.pem", certificates / "server.key") as registry:
        ca = str(certificates / "ca.pem")
        client = SchemaRegistryClient({"url": registry.url, "ssl.ca.location": ca, "basic.auth.user.info": LOGIN})
        for framing in ("prefix", "header", "guid"):
            options = {} if framing == "prefix" else {"schema.id.serializer": header_schema_id_serializer}
            avro = AvroSerializer(client, json.dumps(AVRO), conf=options)
            protobuf = ProtobufSerializer(kind, client, options)
            for serialize, post in (
                (avro, {"id": f"avro-{framing}", "text": TEXT, "created_at": time}),
                (protobuf, kind(id=f"proto-{framing}", text=TEXT, author={"id": 7}, created_at=time)),
            ):
                context = SerializationContext(topic, MessageField.VALUE, headers=[])
                value, headers = serialize(post, context), context.headers
                if framing == "guid":
                    value, headers = headers[0][1] + value, []
                producer.produce(topic, value, headers=headers)
        producer.produce(topic, json.dumps({"id": "json", "text": TEXT}))
        producer.produce(topic, b"\0\0\0\0\1\x7f")
        producer.produce(topic, b"secret", headers=[("__value_schema_id", b"\0\0\0\0\x63")])
        producer.flush()

        registry.is_away = True
        cluster.settings["registry_username"], cluster.settings["registry_password"] = LOGIN.split(":")
        agent = cluster.start_agent("--schema-registry", registry.url, "--registry-ca", ca)
        agent.wait_for(lambda: "HTTP 503" in agent.output())
        assert cluster.command("dead", "list").stdout == ""
        registry.is_away = False
        cluster.wait_until_committed(agent)
        agent.stop()

    flags = {flag["post_id"]: flag for flag in cluster.flags()}
    assert set(flags) == {"json", *(f"{a}-{b}" for a in ("avro", "proto") for b in ("prefix", "header", "guid"))}
    assert (flags["proto-header"]["author_id"], flags["avro-guid"]["created_at"][:10]) == ("7", "2026-03-04")
    reasons = sorted(letter["reason"][:26] for letter in json_lines(cluster.command("dead", "list").stdout))
    assert reasons == ["it does not fit its schema", "the registry has no schema"]
    assert "secret" not in agent.output()
    cluster.command("dead", "replay")
    again = [message.headers() for message in read_topic(cluster.kafka.broker, topic) if message.value() == b"secret"]
    assert [dict(headers)["__value_schema_id"] for headers in again] == [b"\0\0\0\0\x63"] * 2


@pytest.fixture
def registry(certificates):
    with RegistryStandIn(certificates / "server.pem", certificates / "server.key") as registry:

        def decode(value, topic="posts", marks=(), **changes):
            login = dict(zip(("registry_username", "registry_password"), LOGIN.split(":"), strict=True))
            settings = {"schema_registry": registry.url, "registry_ca": certificates / "ca.pem"} | login | changes
            return RegistryDecoder(RegistrySettings(**settings))(value, {}, {"topic": topic} | dict(marks))

        registry.decode = decode
        yield registry


def avro_record(name, field, kind="string"):
    return json.dumps({"type": "record", "name": name, "fields": [{"name": field, "type": kind}]})


def test_a_schema_and_its_references_are_found_in_the_context_of_the_topic(registry):
    post = {"id": 1, "schema": avro_record("Post", "data", "Body")}
    post["references"] = [{"name": "Body", "subject": "body", "version": 1}]
    registry.schemas += [
        {"subject": "orders-value", "id": 1, "schema": avro_record("Order", "item")},
        {"subject": "body", "version": 1, "schema": avro_record("Body", "wrong")},
        {"context": "eu", "subject": ":.eu:body", "version": 1, "schema": avro_record("Body", "text")},
        {"context": "eu", "subject": ":.eu:posts-value"} | post,
    ]
    assert registry.decode(b"\0\0\0\0\1\4hi") == {"data": {"text": "hi"}}
    assert registry.decode(b"\0\0\0\0\1\4hi", "orders") == {"item": "hi"}


def test_a_tombstones_key_is_found_in_the_context_of_the_topics_keys(registry):
    registry.schemas += [
        {"subject": "orders-value", "id": 1, "schema": avro_record("Order", "item")},
        {"context": "eu", "subject": ":.eu:posts-key", "id": 1, "schema": avro_record("Key", "id")},
    ]
    assert registry.decode(b"\0\0\0\0\1\4p7", marks={"tombstone": 1}) == {"id": "p7"}


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_subject_need_not_be_named_after_the_topic(registry, is_strict):
    registry.is_strict = is_strict
    registry.schemas.append({"subject": "toy.Post", "id": 1, "schemaType": "JSON", "schema": "{}"})
    assert registry.decode(b'\0\0\0\0\1{"text": "hi"}') == {"text": "hi"}


@pytest.mark.parametrize(
    ("changes", "is_away", "cause"),
    [
        ({"registry_password": "wrong"}, False, "HTTP 401.*--registry-username"),
        ({"registry_ca": None}, False, "not trusted.*--registry-ca"),
        ({}, True, "HTTP 503.*registry's log"),
    ],
)
def test_a_registry_that_gives_no_schema_is_told_by_its_true_cause(registry, changes, is_away, cause):
    registry.is_away = is_away
    with pytest.raises(Unavailable, match=cause):
        registry.decode(b"\0\0\0\0\1\4hi", **changes)
