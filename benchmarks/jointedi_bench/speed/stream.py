"""Timing an agent, and stock Faust, from topic to topic."""

import signal
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from confluent_kafka import Producer

from jointedi_agents.kafka.sending import Message
from jointedi_bench.cluster import Cluster, peak_megabytes, scrape
from jointedi_bench.process import free_port
from jointedi_bench.speed.passthrough import DONE

_PATIENCE_SECONDS = 3600
_RECORDS = "jointedi_records_total"
# Asking costs the agent time, so it is asked seldom until it is nearly done.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.03, 1


@dataclass
class Pass:
    """One process's way through the posts."""

    posts: int
    seconds: float
    # Of all its threads. An agent tells it only on Linux.
    processor_seconds: float
    # How much each of an agent's metrics grew.
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return self.posts / self.seconds


class TimedAgent:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._port = free_port()
        self._process = cluster.start_agent("--metrics-port", self._port)

    def time_pass(self, messages: Sequence[Message]) -> Pass:
        """The agent is frozen while its topic is filled, so it has no head start and shares no core with the sender.

        It counts a record once Kafka has confirmed the record's flags.
        """
        before = scrape(self._port)
        self._process.signal(signal.SIGSTOP)
        fill(self._cluster, messages)
        started = time.monotonic()
        self._process.signal(signal.SIGCONT)
        grown: Counter[str] = Counter()

        def is_done() -> bool:
            nonlocal grown
            done, spent = grown[_RECORDS], time.monotonic() - started
            expected = spent * (len(messages) - done) / done if done else spent
            time.sleep(min(max(expected / 2, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS))
            # If the agent has ended, `wait_for` says why.
            with suppress(ConnectionError):
                grown = scrape(self._port) - before
            return grown[_RECORDS] >= len(messages)

        self._process.wait_for(is_done, _PATIENCE_SECONDS, every=0)
        return Pass(len(messages), time.monotonic() - started, grown["process_cpu_seconds_total"], grown)

    @property
    def peak_megabytes(self) -> int | None:
        return peak_megabytes(self._process.pid)


def fill(cluster: Cluster, messages: Sequence[Message]) -> None:
    producer = Producer({"bootstrap.servers": cluster.kafka.broker, "queue.buffering.max.messages": len(messages) + 1})
    for key, value, *_ in messages:
        producer.produce(cluster.topics.posts_topic, value, key)
    producer.flush()


def time_passthrough(cluster: Cluster, messages: Sequence[Message], published: int) -> Pass:
    fill(cluster, messages)
    topics, program = cluster.topics, (sys.executable, "-m", "jointedi_bench.speed.passthrough")
    arguments = (cluster.folder, cluster.kafka.broker, topics.posts_topic, topics.flags_topic, len(messages), published)
    process = cluster.start(*arguments, ready_when="", program=program, name="passthrough")
    process.wait_for(lambda: DONE in process.output(), _PATIENCE_SECONDS, every=0.25)
    seconds, processor_seconds = map(float, process.output().partition(DONE)[2].split()[:2])
    return Pass(len(messages), seconds, processor_seconds)
