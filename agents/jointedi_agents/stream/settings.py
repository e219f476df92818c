"""All that an agent is told."""

from dataclasses import dataclass, field

from jointedi_agents.settings import (
    BatchSettings,
    CacheSettings,
    GroupSettings,
    KafkaSettings,
    MetricsSettings,
    NewTopicSettings,
    RegistrySettings,
    RemoteSettings,
    SampleSettings,
    StartSettings,
    TopicSettings,
)
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings


@dataclass(frozen=True)
class StreamSettings:
    kafka: KafkaSettings
    topics: TopicSettings = field(default_factory=TopicSettings)
    new_topics: NewTopicSettings = field(default_factory=NewTopicSettings)
    group: GroupSettings = field(default_factory=GroupSettings)
    start: StartSettings = field(default_factory=StartSettings)
    batch: BatchSettings = field(default_factory=BatchSettings)
    mapping: MappingSettings = field(default_factory=MappingSettings)
    lexicon: LexiconSettings = field(default_factory=LexiconSettings)
    policy: Policy = field(default_factory=Policy)
    model: ModelSettings = field(default_factory=ModelSettings)
    remote: RemoteSettings = field(default_factory=RemoteSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)
    samples: SampleSettings = field(default_factory=SampleSettings)
    metrics: MetricsSettings = field(default_factory=MetricsSettings)
    registry: RegistrySettings = field(default_factory=RegistrySettings)
