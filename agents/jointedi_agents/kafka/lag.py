"""A group's lag, asked of the broker. A service's own view would freeze just when it stops fetching."""

import time
from collections.abc import Callable
from typing import Any

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import lag, partitions_of
from jointedi_agents.service.metrics import LAG
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import keep_running

_EVERY_SECONDS = 5
_SILENCE_SECONDS = 20


def report_lag(kafka: KafkaSettings, group: str, topic: str) -> None:
    """Of the agents, on the posts topic."""
    follow_lag(kafka, group, lambda _: [topic], lambda records: LAG.labels(group).set(records))


def follow_lag(
    kafka: KafkaSettings, group: str, topics_of: Callable[[Any], list[str]], report: Callable[[int], None]
) -> None:
    """From a thread. The service is not ready while the broker is silent or a topic is gone, even if it has no work.

    `topics_of` is given a consumer, and names the topics to count.
    """

    def watch() -> None:
        with consumer_client(kafka, group) as consumer:
            while True:
                topics = topics_of(consumer)
                report(sum(lag(consumer, topic) for topic in topics))
                if all(partitions_of(consumer, topic) for topic in topics):
                    HEALTH.expect("broker", within=_SILENCE_SECONDS)
                time.sleep(_EVERY_SECONDS)

    HEALTH.expect("broker", within=_SILENCE_SECONDS)
    keep_running(watch)
