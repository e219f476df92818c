from jointedi.cli.stopping import exit_on_sigterm
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.service.settings import MetricsSettings, RegistrySettings
from jointedi_agents.watch.settings import WatchSettings
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings


def watch(
    settings: WatchSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    lexicon: LexiconSettings,
    model: ModelSettings,
    remote: RemoteSettings,
    metrics: MetricsSettings,
) -> None:
    """Follow the posts, and propose new code words at the review desk."""
    from jointedi_agents.judging.live_pipeline import JudgingSettings
    from jointedi_agents.kafka.post_reader import open_reader
    from jointedi_agents.service.logs import configure_logs
    from jointedi_agents.service.probes import serve_probes
    from jointedi_agents.watch.service import Watch

    configure_logs()
    serve_probes(metrics)
    exit_on_sigterm()
    judging = JudgingSettings(lexicon, model=model, remote=remote)
    Watch(settings, kafka, topics, open_reader(mapping, registry), judging).run()
