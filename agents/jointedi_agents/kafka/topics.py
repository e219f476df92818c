"""Creating and checking topics."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from kafka import TopicPartition
from kafka import errors as kafka_errors
from kafka.structs import OffsetAndMetadata

from jointedi_agents.kafka.connection import admin_client, consumer_client
from jointedi_agents.kafka.durability import durable
from jointedi_agents.kafka.rights import NoRight, require_right
from jointedi_agents.kafka.settings import MESSAGE_BYTES, KafkaSettings, NewTopicSettings, TopicSettings
from jointedi_core.errors import JointEDIError
from jointedi_core.intents import INTENTS, UNKNOWN_INTENT, area_at_risk
from jointedi_core.lexicon.lexicon import Lexicon

_DAY_MS = 86_400_000


def output_topics(topics: TopicSettings, lexicon: Lexicon) -> set[str]:
    kinds = {(entry.category, entry.severity, entry.area) for entry in lexicon.entries}
    # Any term may be used by a person at risk.
    kinds |= {(category, "coded", area_at_risk(area)) for category, _, area in kinds}
    intents = (*INTENTS, UNKNOWN_INTENT)
    return {topics.dead_topic, *(topics.flags_topic_for(*kind, intent) for kind in kinds for intent in intents)}


def create_topics(kafka: KafkaSettings, names: Collection[str], shape: NewTopicSettings) -> list[str]:
    """Those that exist are left as they are. Returns the others."""
    options = {
        "num_partitions": shape.partitions,
        "configs": {
            # Compaction would keep one flag of each post, as they share its key.
            "cleanup.policy": "delete",
            "retention.ms": str(int(shape.retention_days * _DAY_MS)),
            "max.message.bytes": str(min(MESSAGE_BYTES, kafka.request_bytes)),
        },
    }
    with admin_client(kafka) as admin:
        missing = sorted(set(names) - set(admin.list_topics()))
        if missing:
            options = durable(admin, missing[0], options, shape.replication)
        for name in missing:
            try:
                # Another agent may be starting too.
                with suppress(kafka_errors.TopicAlreadyExistsError):
                    admin.create_topics({name: options})
            except kafka_errors.AuthorizationError:
                # A topic that we may not even see is among the missing.
                require_right(kafka, "WRITE", [name])
                raise NoRight("CREATE", f"the topic {name}") from None
            except kafka_errors.BrokerResponseError as error:
                if error.retriable:
                    raise
                raise JointEDIError(
                    f"Cannot create the topic {name} ({type(error).__name__}); check --replication, "
                    "or have an administrator run `jointedi topics`."
                ) from None
        if missing:
            admin.wait_for_topics(missing)
    return missing


def existing_topics(kafka: KafkaSettings) -> list[str]:
    with admin_client(kafka) as admin:
        return list(admin.list_topics())


def require_topic(kafka: KafkaSettings, name: str) -> None:
    if name not in existing_topics(kafka):
        require_right(kafka, "DESCRIBE", [name])
        raise JointEDIError(f"Kafka at {kafka.broker} has no topic {name}; check the name, or run `jointedi topics`.")


def partitions_of(consumer: Any, topic: str) -> list[TopicPartition]:
    return [TopicPartition(topic, number) for number in sorted(consumer.partitions_for_topic(topic) or ())]


def start_new_group_at_end(kafka: KafkaSettings, group: str, topic: str) -> None:
    """Commits each partition's end for a group that has never committed.

    Kafka's own `latest` commits nothing for an idle partition, and so skips what that gets while the group is down.
    """
    with consumer_client(kafka, group) as consumer:
        partitions = partitions_of(consumer, topic)
        if all(consumer.committed(partition) is None for partition in partitions):
            ends = consumer.end_offsets(partitions)
            with admin_client(kafka) as admin:
                admin.alter_group_offsets(group, {at: OffsetAndMetadata(end, "", -1) for at, end in ends.items()})


def lag(consumer: Any, topic: str) -> int:
    """How many records of the topic the consumer's group has yet to commit."""
    partitions = partitions_of(consumer, topic)
    # What retention has deleted is no longer to do.
    starts, ends = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
    return sum(ends[each] - max(starts[each], consumer.committed(each) or 0) for each in partitions)
