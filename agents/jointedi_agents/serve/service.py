"""The check, with the stream's lexicon, model and cache."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from jointedi_agents.judging.live_pipeline import JudgingSettings, LivePipeline, favour_short_waits
from jointedi_agents.serve.checker import Checker
from jointedi_agents.serve.server import CheckServer
from jointedi_agents.service.logs import describe, end_process, log
from jointedi_agents.service.metrics import show_version
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.serving import serve
from jointedi_agents.service.settings import Listener
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader
from jointedi_core.settings import MappingSettings

_CHORE_SECONDS = 1


def run_checks(listener: Listener, mapping: MappingSettings, judging: JudgingSettings) -> None:
    """Until SIGTERM or SIGINT."""
    live = LivePipeline(judging)
    server = CheckServer(Checker(PostReader(mapping), live.current), listener)

    async def with_chores(_: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(_do_chores(live, server))
        yield
        task.cancel()

    server.app.cleanup_ctx.append(with_chores)
    favour_short_waits(thread_turn_seconds=0.0005)
    asyncio.run(serve(server.app, listener, lambda url: log.info("Ready for checks", url=url)))


async def _do_chores(live: LivePipeline, server: CheckServer) -> None:
    try:
        while True:
            await asyncio.to_thread(_look_at_model, live)
            await asyncio.to_thread(live.lexicon.check)
            if server.is_idle:
                HEALTH.beat()
            await asyncio.sleep(_CHORE_SECONDS)
    except Exception as error:
        end_process(f"Unexpected {describe(error)}")


def _look_at_model(live: LivePipeline) -> None:
    """Not ready while the worker is away, so that a load balancer sends callers elsewhere."""
    try:
        show_version("model", live.scorer.version)
        HEALTH.stop_expecting("model")
    except JointEDIError:
        HEALTH.expect("model", within=0)
