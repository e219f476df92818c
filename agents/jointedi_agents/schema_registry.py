"""Avro and Protobuf records, by their schemas in a Confluent schema registry."""

import base64
import io
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, cast
from urllib.parse import urlsplit

import fastavro
import orjson
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.serde import SchemaId
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from jointedi_agents.settings import RegistrySettings
from jointedi_agents.tls import refuse_cleartext, tls_context
from jointedi_core.errors import Unavailable, UnreadableRecord
from jointedi_core.inputs.decoding import CONFLUENT_FRAMING, TOO_LARGE, decode_record
from jointedi_core.limits import RECORD_BYTES

_ID_HEADER = "__value_schema_id"
# No such subject, version or schema.
_NOT_THERE = (40401, 40402, 40403)
_TIMEOUT_SECONDS = 5
_SCHEMAS_KEPT = 1000
# Takes what follows the schema's id in the framing, and the payload. With a prefix, the two are one stream.
_Reader = Callable[[io.BytesIO, io.BytesIO], Any]


class RegistryDecoder:
    """A `Decoder`. A record with no framing is JSON, as ever."""

    def __init__(self, settings: RegistrySettings) -> None:
        url = urlsplit(settings.schema_registry)
        options: dict[str, Any] = {"url": settings.schema_registry, "timeout": _TIMEOUT_SECONDS, "max.retries": 0}
        if settings.registry_password:
            if url.scheme != "https":
                host, allowed = str(url.hostname), settings.allow_cleartext
                refuse_cleartext("The registry's password", host, "use https", allowed=allowed)
            login = f"{settings.registry_username}:{settings.registry_password.get_secret_value()}"
            options["basic.auth.user.info"] = login
        files = {"ca": settings.registry_ca, "certificate": settings.registry_cert, "key": settings.registry_key}
        # For its message about a file that cannot be used.
        tls_context(*files.values())
        options |= {f"ssl.{name}.location": str(path) for name, path in files.items() if path}
        self._client = SchemaRegistryClient(options)
        self._reader_for = lru_cache(_SCHEMAS_KEPT)(self._new_reader)

    def __call__(self, value: bytes, headers: Mapping[str, bytes]) -> Any:
        framing = headers.get(_ID_HEADER) or value
        if not (length := CONFLUENT_FRAMING.get(framing[:1])):
            return decode_record(value)
        if len(value) > RECORD_BYTES:
            raise UnreadableRecord(TOO_LARGE)
        if len(framing) < length:
            raise UnreadableRecord("its Confluent framing is cut short")
        read, rest = self._reader_for(framing[:length]), io.BytesIO(framing[length:])
        try:
            decoded = read(rest, rest if framing is value else io.BytesIO(value))
            # Through JSON, so that times and bytes are strings and the limits are those of any record.
            return decode_record(orjson.dumps(decoded, default=_as_text))
        except UnreadableRecord:
            raise
        # fastavro and protobuf raise many kinds, whose messages may quote the post.
        except Exception as error:
            raise UnreadableRecord(f"it does not fit its schema ({type(error).__name__})") from None

    def _new_reader(self, framing: bytes) -> _Reader:
        named = SchemaId("")
        named.from_bytes(io.BytesIO(framing))
        # Avro and JSON schemas take no notice of the format.
        if named.guid:
            schema = _fetched(lambda: self._client.get_schema_by_guid(str(named.guid), "serialized"))
        else:
            schema = _fetched(lambda: self._client.get_schema(named.id or 0, fmt="serialized"))
        if schema.schema_type == "JSON":
            return lambda _, payload: decode_record(payload.read())
        schemas = self._with_references("record.proto", schema, {})
        return _protobuf_reader(schemas) if schema.schema_type == "PROTOBUF" else _avro_reader(schemas)

    def _with_references(self, name: str, schema: Schema, found: dict[str, str]) -> dict[str, str]:
        """By name, each after those that it refers to."""
        for reference in schema.references or ():
            if reference.name not in found:
                subject, version = reference.subject or "", reference.version or -1
                fetch = partial(self._client.get_version, subject, version, True, "serialized")
                self._with_references(reference.name or "", _fetched(fetch).schema, found)
        found[name] = schema.schema_str or ""
        return found


def _fetched(fetch: Callable[[], Any]) -> Any:
    """Any failure but a plain "no such schema" may pass, so posts wait."""
    try:
        return fetch()
    except SchemaRegistryError as error:
        if error.error_code in _NOT_THERE:
            raise UnreadableRecord("the registry has no schema with its id, or lacks one that it refers to") from None
        cause = f"HTTP {error.http_status_code}"
    except Exception as error:
        cause = type(error).__name__
    raise Unavailable(f"The schema registry gave no schema ({cause}); check --schema-registry, its login and its CA.")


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
