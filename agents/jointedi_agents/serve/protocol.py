"""What `serve` answers, and the OpenAPI document that is made from those types."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from jointedi_core.flag import Flag
from jointedi_core.limits import CHECK_ANSWER_BYTES, CHECK_CANDIDATES, CHECK_RECORDS, RECORD_BYTES
from jointedi_core.records import flag_json_schema

CHECK_PATH = "/v1/check"
OPENAPI_PATH = "/openapi.json"
_SCHEMAS = "#/components/schemas/"
_LIMITS = f"{RECORD_BYTES // 2**20} MiB, {CHECK_RECORDS:,} records or posts, or {CHECK_CANDIDATES:,} uses of terms"


@dataclass(frozen=True)
class Checked:
    """Every record was dealt with."""

    flags: list[Flag]


@dataclass(frozen=True)
class FailedRecord:
    """`record` counts from 1."""

    record: int
    reason: str


@dataclass(frozen=True)
class PartlyChecked:
    """Some records could not be judged. `flags` are those of the others."""

    error: str
    failures: list[FailedRecord]
    flags: list[Flag]


@dataclass(frozen=True)
class Refusal:
    """Nothing was judged."""

    error: str


_ANSWERS: dict[int, tuple[type, str]] = {
    200: (Checked, "The flags of every post, in order. There may be none."),
    400: (Refusal, "The body is not JSON in UTF-8."),
    401: (Refusal, "The token is missing or wrong."),
    408: (Refusal, "The body took too long to arrive."),
    413: (Refusal, f"The request holds more than {_LIMITS}, or its flags pass {CHECK_ANSWER_BYTES // 2**20} MiB."),
    415: (Refusal, "The content type is not JSON."),
    422: (PartlyChecked, "A record could not be judged, or no text was found in it."),
    503: (Refusal, "The server is full, or its model is away. Try again after Retry-After seconds."),
}


def openapi_document() -> dict[str, Any]:
    kinds = dict.fromkeys(kind for kind, _ in _ANSWERS.values())
    _, made = TypeAdapter.json_schemas(
        [(kind, "serialization", TypeAdapter(kind)) for kind in kinds], ref_template=_SCHEMAS + "{model}"
    )
    schemas = made["$defs"]
    schemas["Flag"]["required"] = flag_json_schema()["required"]
    schemas["Record"] = {
        "type": "object",
        "description": "A post in any layout that JointEDI reads. The plainest has `id` and `text`.",
        "additionalProperties": True,
        "examples": [{"id": "1", "text": "anyone got weed for sale"}],
    }
    record = {"$ref": f"{_SCHEMAS}Record"}
    batch = {"type": "array", "items": record, "maxItems": CHECK_RECORDS}
    check = {
        "operationId": "check",
        "summary": "Judge a record, or an array of them. Nothing is published or kept.",
        "requestBody": {"required": True, "content": _json({"oneOf": [record, batch]})},
        "responses": {
            str(status): {"description": meaning, "content": _json({"$ref": _SCHEMAS + kind.__name__})}
            for status, (kind, meaning) in _ANSWERS.items()
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "JointEDI", "version": version("jointedi")},
        "paths": {CHECK_PATH: {"post": check}},
        # On loopback there may be no token.
        "security": [{"token": []}, {}],
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
