import typer

from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, NewTopicSettings, StartSettings, TopicSettings
from jointedi_agents.service.settings import MetricsSettings, RegistrySettings
from jointedi_agents.stream.settings import BatchSettings, ProcessSettings, SampleSettings
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings


def run(
    kafka: KafkaSettings,
    topics: TopicSettings,
    new_topics: NewTopicSettings,
    group: GroupSettings,
    start: StartSettings,
    batch: BatchSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    remote: RemoteSettings,
    cache: CacheSettings,
    samples: SampleSettings,
    metrics: MetricsSettings,
    scale: ProcessSettings,
) -> None:
    """Run an agent: posts in, flags out."""
    from jointedi_agents.judging.live_pipeline import JudgingSettings
    from jointedi_agents.service.logs import configure_logs
    from jointedi_agents.stream.all_settings import StreamSettings
    from jointedi_agents.stream.processes import run_agents

    judging = JudgingSettings(lexicon, policy, model, remote, cache)
    settings = StreamSettings(
        kafka, topics, new_topics, group, start, batch, mapping, registry, judging, samples, metrics
    )
    if scale.processes > 1:
        raise typer.Exit(run_agents(settings, scale.processes))
    from jointedi_agents.stream.app import run_stream

    configure_logs()
    run_stream(settings)
