from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, TopicSettings
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.service.settings import MetricsSettings, RegistrySettings
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings, StoreSettings


def review(
    page: ReviewSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    group: GroupSettings,
    store: StoreSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    remote: RemoteSettings,
    metrics: MetricsSettings,
) -> None:
    """Serve the desk at which moderators confirm and correct flags."""
    from jointedi_agents.judging.live_pipeline import JudgingSettings
    from jointedi_agents.review.service import DeskSettings, run_review
    from jointedi_agents.service.logs import configure_logs, log
    from jointedi_agents.service.probes import serve_probes

    configure_logs()
    serve_probes(metrics)
    judging = JudgingSettings(lexicon, policy, model, remote)
    settings = DeskSettings(page, kafka, topics, group.group, store, mapping, judging, registry)
    run_review(settings, lambda url: log.info("Review page ready", url=url))
