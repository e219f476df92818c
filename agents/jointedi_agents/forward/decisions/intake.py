"""The decisions topic, and erasures, into the ledger."""

import time
from collections.abc import Iterable
from pathlib import Path

from jointedi_agents.forward.decisions.ledger import DecisionLedger
from jointedi_agents.forward.offsets import Offsets
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import catch_up, follow_feedback
from jointedi_agents.kafka.following import assign_topics, for_ever
from jointedi_agents.kafka.reading import our_records
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import require_topic, start_new_group_at_end
from jointedi_agents.service.retrying import keep_running
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Erasure, Feedback

_TIDY_EVERY_SECONDS = 5


def follow_decisions(
    settings: ForwardSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    group: str,
    store_path: Path,
    *,
    from_start: bool,
) -> DecisionLedger:
    """Returns once the ledger knows every erasure. Threads then keep it up to date."""
    topic = topics.decisions_topic
    require_topic(kafka, topic)
    if not from_start:
        start_new_group_at_end(kafka, group, topic)
    ledger = DecisionLedger(settings.decision_ledger_path)

    def erase(records: Iterable[Feedback | Erasure]) -> None:
        ledger.erase(record for record in records if isinstance(record, Erasure))

    def take_in() -> None:
        with consumer_client(kafka, group) as consumer:
            assign_topics(consumer, kafka, topic.__eq__)
            offsets, tidy_at = Offsets(consumer), 0.0
            for messages in for_ever(consumer, kafka, topic.__eq__):
                if messages:
                    ledger.take(record for _, record in our_records(messages) if isinstance(record, PostDecision))
                    offsets.mark()
                if time.monotonic() >= tidy_at:
                    offsets.commit(ledger.due_since())
                    ledger.forget_old(settings.forward_keep_days)
                    ledger.drop_old_pages(patience_seconds=0)
                    tidy_at = time.monotonic() + _TIDY_EVERY_SECONDS

    if store_path.exists():
        ledger.erase_as_in(store_path)
    catch_up(kafka, topics.feedback_topic, erase)
    follow_feedback(kafka, topics.feedback_topic, erase)
    keep_running(take_in)
    return ledger
