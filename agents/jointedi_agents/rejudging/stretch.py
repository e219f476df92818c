"""A stretch of the posts topic, read in no consumer group."""

import math
from collections.abc import Iterator

from jointedi_agents.kafka.canary import KEY_PREFIX
from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.reading import read_post
from jointedi_agents.kafka.seeking import Progress, records_up_to, seek_to_time
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.topics import partitions_of, require_topic
from jointedi_agents.rejudging.settings import START_OF_TIME, StretchSettings
from jointedi_agents.rejudging.worksheet import Worksheet
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader, Reading
from jointedi_core.outcome import Outcome


class Stretch:
    """A post's time is that of its Kafka record."""

    def __init__(self, kafka: KafkaSettings, topic: str, times: StretchSettings, reader: PostReader) -> None:
        require_topic(kafka, topic)
        self._kafka = kafka
        self._topic = topic
        self._reader = reader
        self._since = int((times.since or START_OF_TIME).timestamp() * 1000)
        self._until = times.until.timestamp() * 1000 if times.until else math.inf

    def readings(self, worksheet: Worksheet, progress: Progress) -> Iterator[Reading]:
        """Those of the stretch. It reads on to the topic's end, and puts later edits and deletes in the worksheet."""
        # As the agents read it: an aborted post was never published.
        with consumer_client(self._kafka, isolation_level="read_committed") as consumer:
            ends = seek_to_time(consumer, partitions_of(consumer, self._topic), self._since)
            for record in records_up_to(ends, consumer, "Judging posts", progress):
                if record.key and record.key.startswith(KEY_PREFIX):
                    continue
                reading = read_post(self._reader, record)
                if self._since <= record.timestamp < self._until:
                    yield reading
                else:
                    for retraction in Outcome(reading, reading.problem).retractions:
                        worksheet.add_retraction(retraction)

    def check_named_fields(self) -> None:
        """Call it after `readings`. Raises JointEDIError for a field that the user named and that no record had."""
        if slip := self._reader.named.slip():
            raise JointEDIError(f"In {self._topic}, {slip}.")
