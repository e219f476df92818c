"""All that an agent is told."""

from dataclasses import dataclass, field

from jointedi_agents.judging.live_pipeline import JudgingSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, NewTopicSettings, StartSettings, TopicSettings
from jointedi_agents.service.settings import MetricsSettings, RegistrySettings
from jointedi_agents.stream.settings import BatchSettings, SampleSettings
from jointedi_core.settings import MappingSettings


@dataclass(frozen=True)
class StreamSettings:
    kafka: KafkaSettings
    topics: TopicSettings = field(default_factory=TopicSettings)
    new_topics: NewTopicSettings = field(default_factory=NewTopicSettings)
    group: GroupSettings = field(default_factory=GroupSettings)
    start: StartSettings = field(default_factory=StartSettings)
    batch: BatchSettings = field(default_factory=BatchSettings)
    mapping: MappingSettings = field(default_factory=MappingSettings)
    registry: RegistrySettings = field(default_factory=RegistrySettings)
    judging: JudgingSettings = field(default_factory=JudgingSettings)
    samples: SampleSettings = field(default_factory=SampleSettings)
    metrics: MetricsSettings = field(default_factory=MetricsSettings)
