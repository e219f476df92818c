import sys

from pydantic import Field

from jointedi.cli.flag_choice import ChoiceSettings
from jointedi.cli.flag_output import FormatSettings, flag_writer
from jointedi_agents.kafka.settings import KafkaSettings, StartSettings, TopicSettings
from jointedi_core.errors import UsageError
from jointedi_core.settings import Settings


class FollowSettings(Settings):
    no_follow: bool = Field(False, description="Stop after the flags that are there now.")


def tail(
    choice: ChoiceSettings,
    following: FollowSettings,
    start: StartSettings,
    output: FormatSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
) -> None:
    """Show flags as they arrive."""
    from jointedi_agents.kafka.following import read_flags

    if choice.sort == "priority" and not following.no_follow:
        raise UsageError("Flags that keep arriving cannot be sorted; add --no-follow.")
    write = flag_writer(output.chosen, retractions=choice.retractions)
    flags = read_flags(kafka, topics, from_start=start.start_from == "earliest", follow=not following.no_follow)
    for flag in choice.chosen(flags):
        write(flag)
        sys.stdout.flush()
