"""Envelopes that say nothing of their own: Kafka Connect's, Jetstream v2's, and any `payload` or `data`."""

from collections.abc import Iterator, Sequence

from jointedi_core.inputs.adapters.base import Adapter, Record, Wrapped, has_text, listed, parsed


def recognises(record: Record) -> bool:
    return not has_text(record) and (_has_payload(record) or isinstance(record.get("data"), dict | list))


def read(record: Record, _: Sequence[Record]) -> Iterator[Wrapped]:
    if _has_payload(record):
        yield Wrapped(parsed(record["payload"]))
        return
    data = record["data"]
    # X's API answers so, and by default gives a post nothing but its id and its escaped text.
    all_texts = all(isinstance(item, dict) and "text" in item for item in listed(data))
    yield Wrapped(data, layout="x" if all_texts else "")


def _has_payload(record: Record) -> bool:
    payload = record.get("payload")
    named_event = isinstance(payload, str) and isinstance(record.get("event"), str)
    return "payload" in record and ("schema" in record or isinstance(payload, dict) or named_event)


ADAPTER = Adapter("wrapper", recognises, read)
