"""The review desk, with the topics that feed it and the one that it feeds."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from jointedi_agents.judging.live_pipeline import JudgingSettings
from jointedi_agents.judging.scorers import open_model
from jointedi_agents.kafka.post_reader import open_reader
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.review.accounts import Accounts
from jointedi_agents.review.adjusting import keep_adjusting
from jointedi_agents.review.api import Api
from jointedi_agents.review.backfills import BackfillJob, run_backfills
from jointedi_agents.review.desk import Desk
from jointedi_agents.review.gauges import report_waiting
from jointedi_agents.review.kafka_link import KafkaLink
from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.posts_topic import PostsTopic
from jointedi_agents.review.rules import read_rules
from jointedi_agents.review.server import create_app
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.review.terms import Terms
from jointedi_agents.service.metrics import PROPOSED_TERMS
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import keep_running
from jointedi_agents.service.serving import check_exposure, serve
from jointedi_agents.service.settings import RegistrySettings
from jointedi_agents.service.tls import refuse_cleartext
from jointedi_agents.watch.findings import FindingsFile
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.store import open_store
from jointedi_core.settings import MappingSettings, StoreSettings

_UPKEEP_SECONDS = 10


@dataclass(frozen=True)
class DeskSettings:
    page: ReviewSettings
    kafka: KafkaSettings
    topics: TopicSettings
    group: str
    store: StoreSettings
    # As the agents have them, to read whole posts and to try terms.
    mapping: MappingSettings = field(default_factory=MappingSettings)
    judging: JudgingSettings = field(default_factory=JudgingSettings)
    registry: RegistrySettings = field(default_factory=RegistrySettings)
    # The page then says that nothing is kept.
    is_demo: bool = False


def run_review(settings: DeskSettings, on_ready: Callable[[str], object]) -> None:
    """Until SIGTERM or SIGINT. What Kafka has not confirmed by then is sent after the next start."""
    page, judging = settings.page, settings.judging
    if page.sign_in != "proxy":
        check_exposure(page.listener)
    elif not page.review_cert:
        refuse_cleartext("Posts and names", page.host, "give --review-cert", allowed=page.allow_cleartext)
    posts = PostsTopic(settings.kafka, settings.topics.posts_topic, open_reader(settings.mapping, settings.registry))
    desk = Desk(open_store(settings.store), read_rules(page.rules) if page.rules else ())
    link = KafkaLink(settings.kafka, settings.topics, settings.group, desk, page.keep_days)
    link.start()

    def tidy() -> None:
        # The desk is live while its store works. A restart would not bring Kafka back.
        while True:
            desk.tidy(page.keep_days)
            report_waiting(desk)
            HEALTH.beat()
            time.sleep(_UPKEEP_SECONDS)

    keep_running(tidy)
    if not settings.is_demo:
        keep_adjusting(settings.store.store_path, judging)
    terms = Terms(
        desk.store,
        desk.flags,
        posts,
        LexiconFile(judging.lexicon),
        FindingsFile(judging.lexicon.state_dir),
        lambda: open_model(judging.model, judging.remote),
        judging.policy,
    )
    job = BackfillJob(
        settings.kafka,
        settings.topics,
        settings.store,
        settings.mapping,
        settings.registry,
        judging,
        page.backfill_days,
    )
    keep_running(lambda: run_backfills(desk.database, job))
    keep_running(lambda: _report_proposals(terms))
    api = Api(desk, Accounts(desk.database, page), terms, posts, lambda: link.status() | {"demo": settings.is_demo})
    asyncio.run(serve(create_app(api, page), page.listener, on_ready))


def _report_proposals(terms: Terms) -> None:
    while True:
        # A file that cannot be read is told of under Terms.
        with suppress(JointEDIError):
            for strength, count in terms.proposals.counts().items():
                PROPOSED_TERMS.labels(strength).set(count)
        time.sleep(_UPKEEP_SECONDS)
