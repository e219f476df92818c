"""Verdicts and erasures as they are now. To open the store itself would migrate it, and to ask it can change it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from jointedi_agents.kafka.feedback import catch_up
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import require_topic
from jointedi_core.errors import UsageError
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.settings import StoreSettings


def require_feedback(settings: StoreSettings, kafka: KafkaSettings | None, topic: str) -> None:
    """Call it before the long work. With a mistyped store or a topic that we may not see, erased posts would return."""
    if kafka:
        require_topic(kafka, topic)
    if settings.feedback_store and not settings.feedback_store.exists():
        raise UsageError(f"There is no store at {settings.feedback_store}; check --feedback-store.")


@contextmanager
def feedback_snapshot(settings: StoreSettings, kafka: KafkaSettings | None, topic: str) -> Iterator[FeedbackStore]:
    """A private copy of the store, if there is one, with what the feedback topic holds, if there is a broker."""
    with closing(Database(settings.store_path, as_copy=True)) as database:
        store = FeedbackStore(database)
        if kafka:
            catch_up(kafka, topic, store.add)
        yield store
