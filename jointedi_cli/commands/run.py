import typer

from jointedi_agents.settings import (
    BatchSettings,
    CacheSettings,
    GroupSettings,
    KafkaSettings,
    MetricsSettings,
    NewTopicSettings,
    ProcessSettings,
    RegistrySettings,
    RemoteSettings,
    SampleSettings,
    StartSettings,
    TopicSettings,
)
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
    from jointedi_agents.logs import configure_logs
    from jointedi_agents.stream.processes import run_agents
    from jointedi_agents.stream.settings import StreamSettings

    settings = StreamSettings(
        kafka,
        topics,
        new_topics,
        group,
        start,
        batch,
        mapping,
        lexicon,
        policy,
        model,
        remote,
        cache,
        samples,
        metrics,
        registry,
    )
    if scale.processes > 1:
        raise typer.Exit(run_agents(settings, scale.processes))
    from jointedi_agents.stream.app import run_stream

    configure_logs()
    run_stream(settings)
