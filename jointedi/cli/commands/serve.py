from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.serve.settings import ServeSettings
from jointedi_agents.service.settings import MetricsSettings
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings


def serve(
    server: ServeSettings,
    mapping: MappingSettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    remote: RemoteSettings,
    cache: CacheSettings,
    metrics: MetricsSettings,
) -> None:
    """Check posts over HTTP, before they are published."""
    from jointedi_agents.judging.live_pipeline import JudgingSettings
    from jointedi_agents.serve.service import run_checks
    from jointedi_agents.service.logs import configure_logs
    from jointedi_agents.service.probes import serve_probes
    from jointedi_agents.service.serving import check_exposure

    check_exposure(server.listener)
    configure_logs()
    serve_probes(metrics)
    run_checks(server.listener, mapping, JudgingSettings(lexicon, policy, model, remote, cache))
