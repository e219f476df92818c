"""The watch. It joins no group and writes to no topic, so no agent waits for it."""

import time
from threading import Event
from typing import Any

from jointedi_agents.judging.live_pipeline import JudgingSettings, LivePipeline
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.feedback import catch_up, follow_feedback
from jointedi_agents.kafka.following import for_ever
from jointedi_agents.kafka.seeking import seek_to_time
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import WATCH_LOOKED, WATCH_RECORDS
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.retrying import wait_out
from jointedi_agents.watch.lookout import Lookout
from jointedi_agents.watch.posts import erasures_to, events_of
from jointedi_agents.watch.settings import WatchSettings
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader

_LONGEST_LOOK_SECONDS = 900


class Watch:
    def __init__(
        self,
        settings: WatchSettings,
        kafka: KafkaSettings,
        topics: TopicSettings,
        reader: PostReader,
        judging: JudgingSettings,
    ) -> None:
        require_topic(kafka, topics.posts_topic)
        self._settings = settings
        self._kafka = kafka
        self._topics = topics
        self._reader = reader
        self._judging = LivePipeline(judging)
        self._lookout = Lookout(settings, judging.lexicon.state_dir, time.time())

    def run(self) -> None:
        """For ever. It may be killed at any moment."""
        kafka, topic = self._kafka, self._topics.posts_topic
        take_erasures = erasures_to(self._lookout.erase)
        catch_up(kafka, self._topics.feedback_topic, take_erasures)
        follow_feedback(kafka, self._topics.feedback_topic, take_erasures)
        with consumer_client(kafka, isolation_level="read_committed") as consumer:
            ends = seek_to_time(consumer, partitions_of(consumer, topic), int(self._lookout.counted_until * 1000))
            HEALTH.started = True
            # The alert counts from here until the first look, so that it fires even if no look ever succeeds.
            WATCH_LOOKED.set_to_current_time()
            log.info("Watch ready")
            look_at = check_at = 0.0
            for records in for_ever(consumer, kafka, lambda name: name == topic):
                self._take(records)
                if time.monotonic() >= check_at:
                    self._judging.lexicon.check()
                    check_at = time.monotonic() + 1
                # A look saves the past as counted, so the first must wait until all of it has been read.
                ends = {partition: end for partition, end in ends.items() if consumer.position(partition) < end}
                if not ends and time.monotonic() >= look_at:
                    self._look()
                    look_at = time.monotonic() + self._settings.look_seconds

    def _take(self, records: list[Any]) -> None:
        # A schema registry may be away.
        events = wait_out(lambda: list(events_of(records, self._reader)), Event(), lambda: False)
        self._lookout.take(events, time.time())
        WATCH_RECORDS.inc(len(records))
        HEALTH.beat()

    def _look(self) -> None:
        HEALTH.beat(_LONGEST_LOOK_SECONDS)
        try:
            found = self._lookout.look(self._judging.lexicon.current, self._judging.scorer, time.time())
        except JointEDIError as problem:
            log.error("A look for new words failed", problem=str(problem))
        else:
            WATCH_LOOKED.set_to_current_time()
            log.info("Looked for new words", found=len(found.words), recent=found.recent_texts, past=found.past_texts)
            if not found.past_texts:
                log.warning("The watch can find nothing until the topic has posts older than --recent-hours")
