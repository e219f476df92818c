"""The group's lag, asked of the broker. An agent's own view would freeze just when it stops fetching."""

import time

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import lag, partitions_of
from jointedi_agents.service.metrics import LAG
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import keep_running

_EVERY_SECONDS = 5
_SILENCE_SECONDS = 20


def report_lag(kafka: KafkaSettings, group: str, topic: str) -> None:
    """The agent is not ready while the broker is silent or the topic is gone, even with no post in hand."""

    def watch() -> None:
        with consumer_client(kafka, group) as consumer:
            while True:
                LAG.labels(group).set(lag(consumer, topic))
                if partitions_of(consumer, topic):
                    HEALTH.expect("broker", within=_SILENCE_SECONDS)
                time.sleep(_EVERY_SECONDS)

    HEALTH.expect("broker", within=_SILENCE_SECONDS)
    keep_running(watch)
