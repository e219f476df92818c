from jointedi_agents.settings import WorkerSettings
from jointedi_core.settings import ModelSettings


def worker(server: WorkerSettings, model: ModelSettings) -> None:
    """Serve the model to agents over HTTP."""
    import asyncio

    from jointedi_agents.logs import configure_logs
    from jointedi_agents.worker.server import check_exposure, serve
    from jointedi_core.models.loading import load_scorer

    check_exposure(server)
    configure_logs()
    asyncio.run(serve(load_scorer(model.model, model.device), server))
