"""Three nodes of Apache Kafka with its default settings, under which a topic gets one replica unless it asks."""

import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from jointedi_bench.drills.apache_kafka import READY, ApacheKafka, Quorum
from jointedi_core.errors import JointEDIError

_NODES = 3
_TIMEOUT_SECONDS = 30
_HEALING_SECONDS = 180


class KafkaCluster(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        quorum = Quorum.of(_NODES)
        self.nodes = [ApacheKafka(folder / f"kafka-{n}", quorum=quorum, node_id=n) for n in range(1, _NODES + 1)]
        self.address = ",".join(node.address for node in self.nodes)

    def __enter__(self) -> Self:
        with ExitStack() as starting:
            # None is ready before a majority has met.
            for node in self.nodes:
                starting.push(node.start(wait=False))
            for node in self.nodes:
                node.wait_for(lambda node=node: READY in node.output())  # type: ignore[misc]
            self.push(starting.pop_all())
        return self

    def leader(self, *topics: str) -> ApacheKafka:
        """The node that leads the most partitions of these topics."""
        described = _admin(self.address).list_topics(timeout=_TIMEOUT_SECONDS).topics
        leaders = Counter(each.leader for topic in topics for each in described[topic].partitions.values())
        return self.nodes[leaders.most_common(1)[0][0] - 1]

    def coordinator(self, group: str) -> ApacheKafka:
        admin = _admin(self.address)
        described = admin.describe_consumer_groups([group], request_timeout=_TIMEOUT_SECONDS)[group].result()
        return self.nodes[described.coordinator.id - 1]

    def wait_until_whole(self) -> None:
        """Until each node says that every replica is in sync. No cluster outlives a second fault before that."""
        deadline = time.monotonic() + _HEALING_SECONDS
        while not all(map(_sees_all_in_sync, self.nodes)):
            if time.monotonic() > deadline:
                raise JointEDIError(f"Kafka's replicas did not catch up; see {self.nodes[0].log}.")
            time.sleep(0.5)


def _admin(address: str) -> Any:
    return AdminClient({"bootstrap.servers": address, "log_level": 0})


def _sees_all_in_sync(node: ApacheKafka) -> bool:
    with suppress(KafkaException):
        cluster = _admin(node.address).list_topics(timeout=2)
        partitions = [partition for topic in cluster.topics.values() for partition in topic.partitions.values()]
        return len(cluster.brokers) == _NODES and all(len(each.isrs) == len(each.replicas) for each in partitions)
    return False
