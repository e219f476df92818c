"""What platforms and pipelines wrap posts in."""

import base64
from typing import Any

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.decoding import decode_json, decode_record

Record = dict[str, Any]


def contents_of(record: Record) -> list[Any] | None:
    """None if the record is no envelope; empty if it announces something other than a post."""
    if "specversion" in record:
        return [_cloud_event_data(record)]
    if "op" in record and ("after" in record or "before" in record or "source" in record) and "text" not in record:
        # Debezium. Its MongoDB connector sends the row as a string.
        return [_parsed(record.get("after"))] if record["op"] in ("c", "u", "r") else []
    if isinstance(record.get("text"), str):
        return None
    if isinstance(record.get("event"), str) and ("payload" in record or "stream" in record):
        # Mastodon's streaming API. Others name their events as they please, with an object for a payload.
        payload = record.get("payload")
        return [_parsed(payload)] if record["event"] in ("update", "status.update") or type(payload) is dict else []
    if "payload" in record and ("schema" in record or isinstance(record["payload"], dict)):
        # Kafka Connect, and Jetstream v2.
        return [record["payload"]]
    if isinstance(data := record.get("data"), dict | list) and not {"body", "content", "title"} & record.keys():
        return _data_contents(record.get("kind"), data)
    return None


def _data_contents(kind: object, data: Any) -> list[Any]:
    match kind:
        case "Listing":
            return [data.get("children") if isinstance(data, dict) else data]
        case "t2" | "t5" | "t6" | "more":
            return []
        case "t4" if isinstance(data, dict):
            return [data | {"visibility": "direct"}]
        case "t1" | "t3":
            return [data]
    # X escapes its texts, and a bare tweet is told by this key.
    tweets = data if isinstance(data, list) else [data]
    return [{"note_tweet": None} | tweet if isinstance(tweet, dict) and "text" in tweet else tweet for tweet in tweets]


def _cloud_event_data(event: Record) -> Any:
    data = event.get("data")
    if isinstance(encoded := event.get("data_base64"), str):
        try:
            data = decode_record(base64.b64decode(encoded))
        except ValueError:
            raise UnreadableRecord("its data_base64 is not Base64") from None
    elif isinstance(data, str):
        data = decode_json(data) if data.lstrip().startswith("{") else {"text": data}
    # The event's id and time stand in for those that the post lacks.
    return {"event_id": event.get("id"), "event_time": event.get("time")} | data if isinstance(data, dict) else data


def _parsed(value: Any) -> Any:
    return decode_json(value) if isinstance(value, str) else value
