"""What platforms and pipelines wrap posts in."""

import base64
from typing import Any

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.decoding import decode_json, decode_record

Record = dict[str, Any]
# In the order in which they mark a table's header.
TEXT_KEYS = ("text", "body", "selftext", "content", "title")
_DEBEZIUM_OTHERS = ("d", "t", "m")
_MASTODON_OTHERS = ("delete", "notification", "conversation", "filters_changed", "announcement", "encrypted_message")


def contents_of(record: Record) -> list[Any] | None:
    """None if the record is no envelope; empty if it is known to announce something other than a post."""
    if "specversion" in record:
        return [_inheriting(_cloud_event_data(record), record)]
    if any(isinstance(record.get(key), str) for key in TEXT_KEYS if key != "title"):
        return None
    if "op" in record and not record.keys().isdisjoint(("after", "before", "source")):
        # Debezium's MongoDB connector sends the row as a string.
        return [] if record["op"] in _DEBEZIUM_OTHERS else [_parsed(record.get("after"))]
    if isinstance(event := record.get("event"), str):
        if event.partition(".")[0] in _MASTODON_OTHERS and ("payload" in record or "stream" in record):
            return []
        if isinstance(record.get("payload"), str):
            return [_parsed(record["payload"])]
    if "payload" in record and ("schema" in record or isinstance(record["payload"], dict)):
        # Kafka Connect, and Jetstream v2.
        return [_inheriting(record["payload"], record)]
    if isinstance(record.get("data"), dict | list):
        return _data_contents(record.get("kind"), _inheriting(record["data"], record))
    return None


def _inheriting(inner: Any, envelope: Record) -> Any:
    """An envelope's id, author and time stand in for those that its post lacks."""
    named = {"event_id": "id", "event_author": "author_id", "event_time": "time"}
    inherited = {alias: envelope[key] for alias, key in named.items() if key in envelope}
    return inner | inherited if isinstance(inner, dict) else inner


def _data_contents(kind: object, data: Any) -> list[Any]:
    match kind:
        case "Listing":
            return [data.get("children") if isinstance(data, dict) else data]
        case "t2" | "t5" | "t6" | "more":
            return []
        case "t4" if isinstance(data, dict):
            return [data | {"visibility": "direct"}]
        case "t1" | "t3" if isinstance(data, dict):
            return [{"selftext": None} | data]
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
    return data


def _parsed(value: Any) -> Any:
    return decode_json(value) if isinstance(value, str) else value
