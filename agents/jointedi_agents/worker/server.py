"""The model over HTTP."""

import asyncio
import hmac
import signal
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from jointedi_agents.logs import describe, log
from jointedi_agents.settings import WorkerSettings
from jointedi_agents.tls import is_loopback, refuse_cleartext, tls_context
from jointedi_agents.worker.batcher import Batcher
from jointedi_agents.worker.protocol import MODEL_CRASHED, MODEL_PATH, SCORE_PATH, ScoreRequest, ScoreResponse
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.limits import WORKER_REQUEST_BYTES
from jointedi_core.scorer import Scorer


def check_exposure(settings: WorkerSettings) -> None:
    if not is_loopback(settings.host) and not settings.worker_token:
        raise JointEDIError(f"Anyone who reaches {settings.host} could use the worker; set JOINTEDI_WORKER_TOKEN.")
    if not settings.worker_cert:
        refuse_cleartext("The worker's token", settings.host, "give --worker-cert", allowed=settings.allow_cleartext)


def create_app(scorer: Scorer, settings: WorkerSettings) -> web.Application:
    batcher = Batcher(scorer, settings.token_budget)
    expected = settings.worker_token and f"Bearer {settings.worker_token.get_secret_value()}".encode()

    @web.middleware
    async def authorise(request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if expected and not hmac.compare_digest(given, expected):
            return _refusal(401, "the token is missing or wrong")
        return await handler(request)

    async def model(_: web.Request) -> web.Response:
        return web.json_response({"version": scorer.version})

    async def score(request: web.Request) -> web.Response:
        # A web page cannot send this type to another origin unasked.
        if request.content_type != "application/json":
            return _refusal(415, "send application/json")
        try:
            candidates = ScoreRequest.model_validate_json(await request.read()).candidates
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, f"the request is past the limit of {WORKER_REQUEST_BYTES // 2**20} MiB")
        except ValidationError as error:
            first = error.errors()[0]
            return _refusal(413 if first["type"] == "too_long" else 400, f"{first['loc']}: {first['msg']}")
        try:
            answer = ScoreResponse(verdicts=await batcher.score(candidates))
        except ScorerUnavailable as overload:
            return _refusal(503, str(overload))
        except Exception as crash:
            log.error("The model crashed on a request", cause=describe(crash))
            return _refusal(MODEL_CRASHED, f"the model crashed ({type(crash).__name__})")
        return web.json_response(text=answer.model_dump_json())

    async def batching(_: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(batcher.run())
        yield
        task.cancel()

    app = web.Application(middlewares=[authorise], client_max_size=WORKER_REQUEST_BYTES)
    app.add_routes([web.get(MODEL_PATH, model), web.post(SCORE_PATH, score)])
    app.cleanup_ctx.append(batching)
    return app


async def serve(scorer: Scorer, settings: WorkerSettings) -> None:
    """Until SIGTERM or SIGINT. Requests under way are answered first."""
    cert = settings.worker_cert
    context = tls_context(cert=cert, key=settings.worker_key, server=True) if cert else None
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    runner = web.AppRunner(create_app(scorer, settings), access_log=None, handler_cancellation=True)
    await runner.setup()
    try:
        site = web.TCPSite(runner, settings.host, settings.port, ssl_context=context)
        try:
            await site.start()
        except OSError as error:
            address = f"{settings.host}:{settings.port}"
            raise JointEDIError(f"Cannot listen on {address} ({error.strerror}); change --host or --port.") from None
        log.info("Worker ready", url=site.name, model_version=scorer.version)
        await stop.wait()
    finally:
        await runner.cleanup()


def _refusal(status: int, reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=status)
