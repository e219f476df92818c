from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, StartSettings, TopicSettings
from jointedi_agents.settings import MetricsSettings, RegistrySettings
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
    from jointedi_agents.logs import configure_logs
    from jointedi_agents.observe.probes import serve_probes
    from jointedi_agents.readers import open_reader

    configure_logs()
    serve_probes(metrics)
    reader, from_start = open_reader(mapping, registry), start.start_from == "earliest"
    run_forwarder(settings, kafka, topics, group.group, reader, store.store_path, from_start=from_start)
