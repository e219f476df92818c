"""The wait from post to flag."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import orjson
from confluent_kafka import Consumer, Producer, TopicPartition

from jointedi_agents.kafka.sending import Message
from jointedi_bench.cluster import Cluster
from jointedi_core.errors import JointEDIError

_POLL_SECONDS = 0.005
_LAG_EVERY_SECONDS = 2


def latencies(cluster: Cluster, messages: Sequence[Message], rate: float) -> list[float]:
    """From when each post was due to be sent until a consumer has its flag, in the order of the posts.

    Posts are sent evenly at `rate` from the moment that a new agent says that it is ready. No flag is left out.
    """
    broker = {"bootstrap.servers": cluster.kafka.broker}
    posts, flags = cluster.topics.posts_topic, cluster.topics.flags_topic
    producer, consumer = Producer(broker), Consumer(broker | {"group.id": "bench", "enable.auto.commit": False})
    consumer.assign(
        [TopicPartition(flags, number, 0) for number in consumer.list_topics(flags).topics[flags].partitions]
    )
    # Our own clients connect first, so that their start is neither charged to the agent nor a rest for it.
    producer.list_topics(posts)
    agent = cluster.start_agent()
    due_at: dict[tuple[int, int], float] = {}
    arrivals: list[tuple[float, Any]] = []

    def receive(seconds: float) -> bool:
        if not agent.running:
            raise JointEDIError(f"The agent ended: {agent.output()[-600:]}")
        producer.poll(0)
        received = consumer.consume(1000, seconds)
        arrivals.extend((time.monotonic(), message.value()) for message in received)
        return bool(received)

    started = time.monotonic()
    for number, (key, value, *_) in enumerate(messages):
        due = started + number / rate
        while time.monotonic() < due:
            receive(_POLL_SECONDS)
        producer.produce(posts, value, key, on_delivery=partial(_note, due_at, due))
    # The last flags are waited for, however late: they are the tail.
    while True:
        until = time.monotonic() + _LAG_EVERY_SECONDS
        while time.monotonic() < until:
            receive(_POLL_SECONDS)
        if not (len(producer) or cluster.lag()):
            break
    while receive(0.5):
        pass
    consumer.close()
    records = ((arrived, orjson.loads(value)) for arrived, value in arrivals)
    sources = ((arrived, record["source"]) for arrived, record in records if record["type"] == "flag")
    pairs = ((due_at[source["partition"], source["offset"]], arrived) for arrived, source in sources)
    return [arrived - due for due, arrived in sorted(pairs)]


def _note(due_at: dict[tuple[int, int], float], due: float, _: Any, message: Any) -> None:
    due_at[message.partition(), message.offset()] = due
