"""The threads between the desk and Kafka. Moderators wait for none of them."""

import time
from collections.abc import Sequence
from typing import Any

from jointedi_agents.kafka.connection import consumer_client, producer_client
from jointedi_agents.kafka.feedback import as_messages, follow_feedback
from jointedi_agents.kafka.following import assign_topics, for_ever
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.sending import send_confirmed
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import existing_topics, partitions_of, require_topic
from jointedi_agents.review.desk import Desk
from jointedi_agents.review.outbox import Unsent
from jointedi_agents.service.logs import log
from jointedi_agents.service.retrying import keep_running
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Feedback
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction

_ASK_EVERY_SECONDS = 2
_OUTBOX_EVERY_SECONDS = 0.2
# Silence for this long is an outage.
_OUTAGE_SECONDS = 10
_INTAKE_STALLED_SECONDS = 60


class KafkaLink:
    def __init__(self, kafka: KafkaSettings, topics: TopicSettings, group: str, desk: Desk, keep_days: float) -> None:
        self._kafka = kafka
        self._topics = topics
        # The group is the store's own, so that a new store reads every flag again.
        self._group = f"{group}.review.{desk.database.fact('store_id')}"
        self._desk = desk
        self._keep_seconds = keep_days * 86_400
        self._heard_at = self._polled_at = time.monotonic()

    def start(self) -> None:
        """Raises JointEDIError for a broker that this store has never reached, since that is likely a slip."""
        database = self._desk.database
        try:
            existing = existing_topics(self._kafka)
        except JointEDIError as problem:
            if database.fact("broker") != self._kafka.broker:
                raise
            log.warning("Starting without Kafka; decisions wait in the store", cause=str(problem))
            self._heard_at -= _OUTAGE_SECONDS
        else:
            require_topic(self._kafka, self._topics.feedback_topic)
            if (topic := self._topics.decisions_topic) not in existing:
                log.warning("Decisions wait in the store until `jointedi topics` has made their topic", topic=topic)
            database.set_fact("broker", self._kafka.broker)
            self._heard_at = self._polled_at = time.monotonic()
        follow_feedback(self._kafka, self._topics.feedback_topic, self._desk.store.add)
        for job in (self._take_in, self._listen):
            keep_running(job)
        keep_running(lambda: self._send_out(self._desk.outbox, self._topics.feedback_topic))
        keep_running(lambda: self._send_out(self._desk.post_decisions, self._topics.decisions_topic))

    def status(self) -> dict[str, Any]:
        """`outage` names what does not work. `unsent` counts the verdicts that wait for Kafka."""
        unsent, waited = self._desk.outbox.backlog()
        decisions, decisions_waited = self._desk.post_decisions.backlog()
        troubles = {
            "kafka": time.monotonic() - self._heard_at > _OUTAGE_SECONDS,
            "sending": waited > _OUTAGE_SECONDS,
            "reading": time.monotonic() - self._polled_at > _INTAKE_STALLED_SECONDS,
            # Last, since it lasts for as long as the topic is missing, and would hide the others.
            "deciding": decisions_waited > _OUTAGE_SECONDS,
        }
        outage = next((name for name, holds in troubles.items() if holds), None)
        return {"outage": outage, "unsent": unsent, "unsent_decisions": decisions}

    def _take_in(self) -> None:
        def wanted(name: str) -> bool:
            return name == self._topics.samples_topic or self._topics.is_flags_topic(name)

        with consumer_client(self._kafka, self._group) as consumer:
            assign_topics(consumer, self._kafka, wanted)
            for messages in for_ever(consumer, self._kafka, wanted):
                if messages:
                    # What has expired must not come back when the topics are read again.
                    expiry = time.time() - self._keep_seconds
                    read = ((record, message.timestamp / 1000) for message, record in our_records(messages))
                    self._desk.flags.add(
                        (record, seen_at)
                        for record, seen_at in read
                        if isinstance(record, Retraction) or (isinstance(record, Flag) and seen_at >= expiry)
                    )
                    consumer.commit()
                self._polled_at = time.monotonic()

    def _send_out(self, outbox: Unsent[Any], topic: str) -> None:
        with producer_client(self._kafka, patience_seconds=20) as producer:

            def publish(records: Sequence[Feedback | PostDecision]) -> None:
                if send_confirmed(producer, topic, as_messages(records)).too_large:
                    raise JointEDIError(f"A record is larger than {topic} takes; raise max.message.bytes.")

            while True:
                if not outbox.send_some(publish):
                    time.sleep(_OUTBOX_EVERY_SECONDS)

    def _listen(self) -> None:
        """A poll that brings nothing cannot tell a quiet topic from a dead broker, so this asks a question."""
        with consumer_client(self._kafka) as consumer:
            while True:
                if partitions := partitions_of(consumer, self._topics.feedback_topic):
                    consumer.end_offsets(partitions)
                    self._heard_at = time.monotonic()
                time.sleep(_ASK_EVERY_SECONDS)
