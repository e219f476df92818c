"""List and replay records that could not be judged."""

import base64
import sys
from collections.abc import Callable

from jointedi.cli.output import printable, write_json
from jointedi.cli.sent_output import report_sent
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, TopicSettings


def list_letters(kafka: KafkaSettings, topics: TopicSettings) -> None:
    """Show each dead letter's origin and reason; in a pipe, as JSON with its bytes."""
    from jointedi_agents.kafka.dead_letters import list_dead_letters

    for letter in list_dead_letters(kafka, topics):
        if sys.stdout.isatty():
            print(printable(f"{letter.topic}/{letter.partition}/{letter.offset}  {letter.reason}"))
            continue
        source = {"topic": letter.topic, "partition": letter.partition, "offset": letter.offset}
        payload = {"key_base64": _base64(letter.key), "value_base64": _base64(letter.value)}
        write_json({"reason": letter.reason, "source": source, **payload})


def replay(kafka: KafkaSettings, topics: TopicSettings, group: GroupSettings) -> None:
    """Send the dead letters that were not replayed before back to the posts topic."""
    from jointedi_agents.kafka.dead_letters import replay_dead_letters

    report_sent(replay_dead_letters(kafka, topics, group.group), topics.posts_topic)


def _base64(value: bytes | None) -> str | None:
    return None if value is None else base64.b64encode(value).decode()


COMMANDS: dict[str, Callable[..., None]] = {"list": list_letters, "replay": replay}
