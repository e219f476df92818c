"""The desk's own tables, and its parts round them. It knows neither HTTP nor Kafka."""

import time
from collections.abc import Sequence
from pathlib import Path

from jointedi_agents.review.decisions import Decisions
from jointedi_agents.review.flags import FlagStore
from jointedi_agents.review.outbox import Outbox
from jointedi_agents.review.post_decisions import PostDecisions
from jointedi_agents.review.queue import Queue
from jointedi_agents.review.rules import Rule
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.store import FeedbackStore

DESK_FORMAT = 5
_MIGRATIONS = Path(__file__).with_name("migrations")


def open_tables(store: FeedbackStore) -> None:
    """Creates or migrates them. Unlike making a Desk, it does not disturb one that is running."""
    database = store.database
    database.migrate(
        _MIGRATIONS,
        DESK_FORMAT,
        lambda: database.fact("desk_format") or 0,
        lambda version: database.set_fact("desk_format", version),
    )
    FlagStore(store, Outbox(database)).take_over()


class Desk:
    """Its schema has its own migrations, and lies in the feedback store's file.

    So one transaction saves a decision with its verdicts, and whichever program erases a post erases its flags too.
    Opening it blocks while it migrates.
    """

    def __init__(self, store: FeedbackStore, rules: Sequence[Rule] = ()) -> None:
        self.store = store
        self.database = database = store.database
        open_tables(store)
        # For long reads, which would hold up the queue.
        self.reports = Database(database.path)
        self.outbox = Outbox(database)
        self.flags = FlagStore(store, self.outbox)
        self.queue = Queue(database)
        self.post_decisions = PostDecisions(database, rules)
        self.decisions = Decisions(store, self.flags, self.queue, self.outbox, self.post_decisions)
        self.queue.renew_all()

    def tidy(self, keep_days: float) -> None:
        """Forgets what has expired, and takes that and the text of deleted posts out of the files.

        Call it every few seconds: it leaves for later what would hold up the moderators.
        """
        expiry = time.time() - keep_days * 86_400
        self.flags.forget_before(expiry)
        self.flags.forget_closed_deletions()
        self.decisions.forget_before(expiry)
        self.database.drop_old_pages(patience_seconds=0)
