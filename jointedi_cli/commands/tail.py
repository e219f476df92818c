import sys

from pydantic import Field, field_validator

from jointedi_agents.settings import KafkaSettings, StartSettings, TopicSettings
from jointedi_cli.flag_output import FormatSettings, flag_writer
from jointedi_core.categories import Severity, parse_category
from jointedi_core.flag import Flag
from jointedi_core.settings import Settings


class FilterSettings(Settings):
    category: list[str] = Field([], description="Only flags of this category.")
    severity: Severity | None = Field(None, description="Only flags of this severity.")
    no_follow: bool = Field(False, description="Stop after the flags that are there now.")

    @field_validator("category")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        return list(map(parse_category, names))

    def wants(self, flag: Flag) -> bool:
        return self.severity in (None, flag.severity) and (not self.category or flag.category in self.category)


def tail(
    filters: FilterSettings, start: StartSettings, output: FormatSettings, kafka: KafkaSettings, topics: TopicSettings
) -> None:
    """Show flags as they arrive."""
    from jointedi_agents.kafka.following import read_flags

    write = flag_writer(output.chosen)
    flags = read_flags(kafka, topics, from_start=start.start_from == "earliest", follow=not filters.no_follow)
    for flag in filter(filters.wants, flags):
        write(flag)
        sys.stdout.flush()
