from jointedi_agents.judging.remote.settings import WorkerSettings
from jointedi_agents.service.settings import MetricsSettings
from jointedi_core.settings import ModelSettings


def worker(server: WorkerSettings, model: ModelSettings, metrics: MetricsSettings) -> None:
    """Serve the model to agents over HTTP."""
    import asyncio

    from jointedi_agents.judging.live_model import LiveModel
    from jointedi_agents.service.logs import configure_logs, log
    from jointedi_agents.service.probes import serve_probes
    from jointedi_agents.service.serving import check_exposure, serve
    from jointedi_agents.worker.server import create_app

    check_exposure(server.listener)
    configure_logs()
    serve_probes(metrics)
    scorer = LiveModel(model)
    app = create_app(scorer, server)
    asyncio.run(
        serve(app, server.listener, lambda url: log.info("Worker ready", url=url, model_version=scorer.version))
    )
