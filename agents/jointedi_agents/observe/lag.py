"""The group's lag, asked of the broker. An agent's own view would freeze just when it stops fetching."""

import time
from contextlib import suppress
from threading import Thread

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.topics import lag
from jointedi_agents.observe.metrics import LAG
from jointedi_agents.settings import KafkaSettings
from jointedi_core.errors import JointEDIError

_EVERY_SECONDS = 5


def report_lag(kafka: KafkaSettings, group: str, topic: str) -> None:
    def watch() -> None:
        while True:
            with suppress(JointEDIError), consumer_client(kafka, group) as consumer:
                while True:
                    LAG.labels(group).set(lag(consumer, topic))
                    time.sleep(_EVERY_SECONDS)
            time.sleep(_EVERY_SECONDS)

    Thread(target=watch, daemon=True).start()
