"""Avro and Protobuf records, by their schemas in a Confluent schema registry."""

import base64
import io
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, cast

import fastavro
import orjson
from confluent_kafka.schema_registry.serde import SchemaId
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from jointedi_agents.kafka.registry_client import RegistryClient
from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.decoding import CONFLUENT_FRAMING, TOO_LARGE, decode_record
from jointedi_core.limits import RECORD_BYTES
from jointedi_core.post import TOMBSTONE, Source

_ID_HEADER = "__value_schema_id"
_SCHEMAS_KEPT = 1000
# Takes what follows the schema's id in the framing, and the payload. With a prefix, the two are one stream.
_Reader = Callable[[io.BytesIO, io.BytesIO], Any]


class RegistryDecoder:
    """A `Decoder`. A record with no framing is read as JSON."""

    def __init__(self, settings: RegistrySettings) -> None:
        self._client = RegistryClient(settings)
        self._reader_for = lru_cache(_SCHEMAS_KEPT)(self._new_reader)

    def __call__(self, value: bytes, headers: Mapping[str, bytes], source: Source) -> Any:
        framing = headers.get(_ID_HEADER) or value
        if not (length := CONFLUENT_FRAMING.get(framing[:1])):
            return decode_record(value)
        if len(value) > RECORD_BYTES:
            raise UnreadableRecord(TOO_LARGE)
        if len(framing) < length:
            raise UnreadableRecord("its Confluent framing is cut short")
        subject = f"{source['topic']}-{'key' if TOMBSTONE in source else 'value'}"
        read, rest = self._reader_for(framing[:length], subject), io.BytesIO(framing[length:])
        try:
            decoded = read(rest, rest if framing is value else io.BytesIO(value))
            # Through JSON, so that times and bytes are strings and the limits are those of any record.
            return decode_record(orjson.dumps(decoded, default=_as_text))
        except UnreadableRecord:
            raise
        # fastavro and protobuf raise many kinds, whose messages may quote the post.
        except Exception as error:
            raise UnreadableRecord(f"it does not fit its schema ({type(error).__name__})") from None

    def _new_reader(self, framing: bytes, subject: str) -> _Reader:
        named = SchemaId("")
        named.from_bytes(io.BytesIO(framing))
        client = self._client
        kind, texts = client.by_guid(str(named.guid)) if named.guid else client.by_id(named.id or 0, subject)
        if kind == "JSON":
            return lambda _, payload: decode_record(payload.read())
        return _protobuf_reader(texts) if kind == "PROTOBUF" else _avro_reader(texts)


def _avro_reader(schemas: dict[str, str]) -> _Reader:
    named: dict[str, Any] = {}
    *referred, own = map(orjson.loads, schemas.values())
    for each in referred:
        fastavro.parse_schema(each, named)
    # A record of one field is encoded as that field. Only a record keeps the names that a bare union refers to.
    schema = fastavro.parse_schema({"type": "record", "name": "_", "fields": [{"name": "value", "type": own}]}, named)
    return lambda _, payload: cast("Any", fastavro.schemaless_reader(payload, schema, None))["value"]


def _protobuf_reader(schemas: dict[str, str]) -> _Reader:
    pool = descriptor_pool.DescriptorPool()
    for name, text in schemas.items():
        file = descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(text))
        file.name = name
        for dependency in set(file.dependency) - schemas.keys():
            _add_well_known(pool, dependency)
        pool.Add(file)

    def read(indexes: io.BytesIO, payload: io.BytesIO) -> Any:
        top, *nested = SchemaId._read_index_array(indexes)
        message = file.message_type[top]
        path = [file.package, message.name]
        for index in nested:
            message = message.nested_type[index]
            path.append(message.name)
        kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(".".join(filter(None, path))))
        return json_format.MessageToDict(kind.FromString(payload.read()), preserving_proto_field_name=True)

    return read


def _add_well_known(pool: descriptor_pool.DescriptorPool, name: str) -> None:
    """Such as google/protobuf/timestamp.proto, which no one registers."""
    # Importing it puts every type that Confluent's serializers leave out into the default pool.
    import confluent_kafka.schema_registry.protobuf  # noqa: F401

    file = descriptor_pool.Default().FindFileByName(name)
    for dependency in file.dependencies:
        _add_well_known(pool, dependency.name)
    pool.AddSerializedFile(file.serialized_pb)


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
