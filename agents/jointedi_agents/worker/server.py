"""The model over HTTP."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from jointedi_agents.judging.remote.protocol import MODEL_CRASHED, MODEL_PATH, SCORE_PATH, ScoreRequest, ScoreResponse
from jointedi_agents.judging.remote.settings import WorkerSettings
from jointedi_agents.service.logs import describe, end_process, log
from jointedi_agents.service.serving import is_authorised, refusal
from jointedi_agents.worker.batcher import Batcher
from jointedi_core.errors import ScorerUnavailable
from jointedi_core.limits import WORKER_REQUEST_BYTES
from jointedi_core.scorer import Scorer, check_model


def create_app(scorer: Scorer, settings: WorkerSettings) -> web.Application:
    batcher = Batcher(scorer, settings.token_budget)

    @web.middleware
    async def authorise(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not is_authorised(request, settings.listener):
            return refusal(401, "the token is missing or wrong")
        return await handler(request)

    def end_if_broken() -> None:
        """After a CUDA fault every request fails, and only a new process helps."""
        try:
            check_model(scorer)
        except ScorerUnavailable as broken:
            end_process(str(broken))

    async def model(_: web.Request) -> web.Response:
        return web.json_response({"version": scorer.version})

    async def score(request: web.Request) -> web.Response:
        # A browser sends this type to another origin only if that allows it, so no web page can use this server.
        if request.content_type != "application/json":
            return refusal(415, "send application/json")
        try:
            candidates = ScoreRequest.model_validate_json(await request.read()).candidates
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, f"the request is past the limit of {WORKER_REQUEST_BYTES // 2**20} MiB")
        except ValidationError as error:
            first = error.errors()[0]
            return refusal(413 if first["type"] == "too_long" else 400, f"{first['loc']}: {first['msg']}")
        try:
            answer = ScoreResponse(judgements=await batcher.score(candidates))
        except ScorerUnavailable as overload:
            return refusal(503, str(overload))
        except Exception as crash:
            log.error("The model crashed on a request", cause=describe(crash))
            await asyncio.to_thread(end_if_broken)
            return refusal(MODEL_CRASHED, f"the model crashed ({type(crash).__name__})")
        return web.json_response(text=answer.model_dump_json())

    async def batching(_: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(batcher.run())
        yield
        task.cancel()

    app = web.Application(middlewares=[authorise], client_max_size=WORKER_REQUEST_BYTES)
    app.add_routes([web.get(MODEL_PATH, model), web.post(SCORE_PATH, score)])
    app.cleanup_ctx.append(batching)
    return app
