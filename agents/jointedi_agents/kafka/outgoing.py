"""Flags, samples and retractions as Kafka's records."""

from typing import NamedTuple

from jointedi_agents.kafka.settings import TopicSettings
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.intents import UNKNOWN_INTENT
from jointedi_core.retraction import Retraction


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes]]


def flag_record(flag: Flag, topics: TopicSettings) -> Outgoing:
    intent = flag.intent or UNKNOWN_INTENT
    kind = {"category": flag.category, "severity": flag.severity, "area": flag.area, "intent": intent}
    return Outgoing(
        topics.samples_topic if flag.type == SAMPLE else topics.flags_topic_for(**kind),
        flag.post_id.encode(),
        flag.to_json(),
        [(name, str(value).encode()) for name, value in (kind | {"priority": flag.priority}).items()],
    )


def retraction_record(retraction: Retraction, topic: str) -> Outgoing:
    return Outgoing(topic, (retraction.post_id or retraction.author_id or "").encode(), retraction.to_json(), [])
