"""Every kind of record on our topics, told apart by its `type`."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import orjson
from pydantic import TypeAdapter, ValidationError

from jointedi_core.errors import UnreadableRecord, first_mistake
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure, Feedback, parse_record
from jointedi_core.flag import FLAG_FIELDS, SAMPLE, SCHEMA, Flag
from jointedi_core.inputs.decoding import decode_record
from jointedi_core.retraction import Retraction, require_order


@dataclass(frozen=True, slots=True, kw_only=True)
class CanaryAnswer:
    """An agent's proof that it read a canary and that its model answers."""

    schema: int = SCHEMA
    type: Literal["canary"] = "canary"
    post_id: str
    model_version: str
    lexicon_version: str

    def to_json(self) -> bytes:
        return orjson.dumps(self)


Record = Flag | Retraction | CanaryAnswer | Feedback | Erasure | PostDecision
_KINDS: dict[str, type] = {
    "flag": Flag,
    SAMPLE: Flag,
    "retraction": Retraction,
    "canary": CanaryAnswer,
    "decision": PostDecision,
}
# A verdict need not name its type.
_FEEDBACK_TYPES = ("verdict", "erasure", "")


def read_record(value: bytes | str) -> Record | None:
    """None for a type that this release does not know. Fields that it does not know are passed over.

    Raises UnreadableRecord for one that lacks a field, has a wrong one, or is in a later format.
    """
    fields = decode_record(value.encode() if isinstance(value, str) else value)
    if not isinstance(fields, dict):
        raise UnreadableRecord("it is not a JSON object")
    tag = str(fields.get("type") or "").strip().lower()
    if tag in _FEEDBACK_TYPES:
        return parse_record(fields)
    if tag not in _KINDS:
        return None
    if fields.get("schema", SCHEMA) != SCHEMA:
        raise UnreadableRecord(f"this release reads format {SCHEMA} of a {tag}; upgrade JointEDI")
    try:
        record: Record = _adapter(_KINDS[tag]).validate_python(fields)
    except ValidationError as error:
        raise UnreadableRecord(first_mistake(error)) from None
    if isinstance(record, Flag | Retraction):
        require_order(record)
    return record


def flag_json_schema() -> dict[str, Any]:
    """Every field is always there, those with a default too."""
    schema = _adapter(Flag).json_schema(mode="serialization") | {"required": list(FLAG_FIELDS)}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
