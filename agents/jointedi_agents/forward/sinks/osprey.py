"""An action for each notice, on the Kafka topic that ROOST's Osprey runs its rules on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import orjson
from kafka.errors import AuthorizationError, KafkaError
from pydantic import ValidationError

from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import Notice, Refused
from jointedi_agents.kafka.connection import producer_client
from jointedi_agents.kafka.sending import send_confirmed
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import existing_topics
from jointedi_core.errors import JointEDIError, Unavailable, UsageError
from jointedi_core.feedback.post_decision import PostDecision

_PATIENCE_SECONDS = 15


class OspreySink:
    takes_withdrawals = True

    def __init__(self, settings: SinkSettings, kafka: KafkaSettings) -> None:
        try:
            self._kafka = KafkaSettings(**kafka.model_dump() | {"broker": settings.osprey_broker or kafka.broker})
        except ValidationError:
            raise UsageError("Give --osprey-broker as HOST:PORT, such as 127.0.0.1:9092.") from None
        self._topic = settings.osprey_topic
        self._open = ExitStack()
        self._producer: Any = None

    def send(self, notice: Notice) -> None:
        self._write(notice.id, f"flag_{notice.kind}", notice.time, notice.data)

    def send_decision(self, decision: PostDecision) -> None:
        data = decision.model_dump(mode="json")
        self._write(decision.id, f"decision_{decision.action}", data["decided_at"], data)

    def _write(self, hex_id: str, name: str, time: str, data: dict[str, Any]) -> None:
        # Osprey wants an integer, and stores it in a signed one of 64 bits.
        action = {"action_id": int(hex_id[:16], 16) >> 1, "action_name": f"jointedi_{name}", "data": data}
        message = data["post_id"].encode(), orjson.dumps({"send_time": time, "data": action})
        if not self._producer:
            self.check()
            with _as_an_outage():
                self._producer = self._open.enter_context(producer_client(self._kafka, _PATIENCE_SECONDS))
        try:
            sent = send_confirmed(self._producer, self._topic, [message])
        except AuthorizationError:
            raise JointEDIError(f"Kafka refuses a write to {self._topic}; grant this login the right.") from None
        except KafkaError as error:
            self.close()
            raise Unavailable(f"Kafka at {self._kafka.broker} did not take it ({type(error).__name__}).") from None
        if sent.too_large:
            raise Refused(f"It is larger than {self._topic} takes.")

    def check(self) -> str:
        with _as_an_outage():
            topics = existing_topics(self._kafka)
        if self._topic not in topics:
            raise JointEDIError(f"Kafka at {self._kafka.broker} has no topic {self._topic}; check --osprey-topic.")
        return f"Osprey's topic {self._topic} exists"

    def close(self) -> None:
        self._producer = None
        self._open.close()


@contextmanager
def _as_an_outage() -> Iterator[None]:
    """A broker that cannot be reached is waited for."""
    try:
        yield
    except JointEDIError as problem:
        raise Unavailable(str(problem)) from None
