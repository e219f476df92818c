from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, StartSettings, TopicSettings
from jointedi_agents.service.settings import MetricsSettings, RegistrySettings
from jointedi_core.settings import MappingSettings, StoreSettings


def forward(
    settings: ForwardSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    group: GroupSettings,
    start: StartSettings,
    store: StoreSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    metrics: MetricsSettings,
) -> None:
    """Deliver flags, and decisions, to a signed webhook, Osprey, Coop or Ozone."""
    from jointedi_agents.forward.service import run_forwarder
    from jointedi_agents.kafka.post_reader import open_reader
    from jointedi_agents.service.logs import configure_logs
    from jointedi_agents.service.probes import serve_probes

    configure_logs()
    serve_probes(metrics)
    reader, from_start = open_reader(mapping, registry), start.start_from == "earliest"
    run_forwarder(settings, kafka, topics, group.group, reader, store.store_path, from_start=from_start)
