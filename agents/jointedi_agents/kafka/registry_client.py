"""Fetching schemas from a Confluent schema registry."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from jointedi_agents.service.settings import RegistrySettings
from jointedi_agents.service.tls import tls_context, why_no_answer
from jointedi_agents.service.urls import checked_url
from jointedi_core.errors import Unavailable, UnreadableRecord

# No such subject, version or schema.
_NOT_THERE = (40401, 40402, 40403)
_TIMEOUT_SECONDS = 5
# How a subject outside the default context begins.
_CONTEXT = re.compile(r":\.[^:]*:")
_Schema = dict[str, Any]


class Schemas(NamedTuple):
    # AVRO, JSON or PROTOBUF.
    kind: str
    # By name, each after those that it refers to, and so the record's own last. Protobuf's are descriptors in base64.
    texts: dict[str, str]


class _Refused(Unavailable):
    """The login has no right to what was asked for."""


class RegistryClient:
    """Its methods block. They raise UnreadableRecord if there is no such schema, and otherwise Unavailable."""

    def __init__(self, settings: RegistrySettings) -> None:
        password = settings.registry_password
        login = (settings.registry_username or "", password.get_secret_value()) if password else None
        secret = "The registry's password" if login else None
        url = checked_url(
            settings.schema_registry, "--schema-registry", secret=secret, allow_cleartext=settings.allow_cleartext
        )
        self._http = httpx.Client(
            base_url=url,
            auth=login,
            verify=tls_context(settings.registry_ca, settings.registry_cert, settings.registry_key),
            timeout=_TIMEOUT_SECONDS,
            # A proxy that the environment names could read a password that is sent without TLS.
            trust_env=url.scheme == "https" or not login,
        )

    def by_guid(self, guid: str) -> Schemas:
        return self._with_references(self._schema(f"schemas/guids/{guid}"))

    def by_id(self, number: int, subject: str) -> Schemas:
        """An id is unique only within a context, which the registry finds by the topic's subject."""
        try:
            schema = self._schema(f"schemas/ids/{number}", subject=subject)
        except (UnreadableRecord, _Refused):
            # A producer may name its subjects otherwise, or the topic may be a copy of another.
            schema = self._schema(f"schemas/ids/{number}")
        return self._with_references(schema)

    def _with_references(self, own: _Schema) -> Schemas:
        kind = own.get("schemaType") or "AVRO"
        texts: dict[str, str] = {}

        def add(name: str, schema: _Schema) -> None:
            for reference in schema.get("references") or ():
                # JSON is read without its schema.
                if kind != "JSON" and reference["name"] not in texts:
                    subject = quote(_in_context_of(schema, reference["subject"]), safe="")
                    path = f"subjects/{subject}/versions/{reference['version']}"
                    add(reference["name"], self._schema(path, deleted="true"))
            texts[name] = schema["schema"]

        add("record.proto", own)
        return Schemas(kind, texts)

    def _schema(self, path: str, **query: str) -> _Schema:
        schema = self._get(path, query)
        # Most registries fail if they are asked for this format of any other kind.
        return self._get(path, query | {"format": "serialized"}) if schema.get("schemaType") == "PROTOBUF" else schema

    def _get(self, path: str, query: dict[str, str]) -> _Schema:
        try:
            response = self._http.get(path, params=query)
        except httpx.HTTPError as error:
            raise Unavailable(_no_schema(why_no_answer(error), "--schema-registry and --registry-ca")) from None
        answer, status = _object_in(response), f"HTTP {response.status_code}"
        if response.is_success and "schema" in answer:
            return answer
        if answer.get("error_code") in _NOT_THERE:
            raise UnreadableRecord("the registry has no schema with its id, or lacks one that it refers to")
        if response.status_code in (401, 403):
            raise _Refused(_no_schema(status, "--registry-username, its password and its rights"))
        raise Unavailable(_no_schema(status, "the registry's log" if response.is_server_error else "--schema-registry"))


def _in_context_of(referrer: _Schema, subject: str) -> str:
    context = _CONTEXT.match(referrer.get("subject") or "")
    return context[0] + subject if context and not _CONTEXT.match(subject) else subject


def _object_in(response: httpx.Response) -> dict[str, Any]:
    """A proxy may answer with a page."""
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        return {}


def _no_schema(cause: str, what_to_check: str) -> str:
    return f"The schema registry gave no schema ({cause}); check {what_to_check}."
