"""The check over HTTP."""

import asyncio

from aiohttp import web

from jointedi_agents.serve.answer_sender import AnswerSender
from jointedi_agents.serve.checker import LIGHT_BYTES, Answer, Checker, TooLarge
from jointedi_agents.serve.lane import Lane
from jointedi_agents.serve.protocol import CHECK_PATH, OPENAPI_PATH, openapi_document
from jointedi_agents.service import metrics
from jointedi_agents.service.logs import describe, log
from jointedi_agents.service.probes import probe
from jointedi_agents.service.serving import is_authorised, refusal
from jointedi_agents.service.settings import Listener
from jointedi_core.errors import JointEDIError, UnreadableRecord, reason_for
from jointedi_core.limits import CHECK_BODY_SECONDS, CHECK_HEAVY_AT_ONCE, CHECK_LIGHT_AT_ONCE, RECORD_BYTES

# The model and a worker let go of Python's lock, so these overlap.
_LIGHT_THREADS = 4
_PAST_THE_LIMIT = f"the request is past the limit of {RECORD_BYTES // 2**20} MiB; send fewer posts at a time"


class CheckServer:
    """Heavy requests have a lane of their own, so that they hold up no light one."""

    def __init__(self, checker: Checker, listener: Listener) -> None:
        self._checker = checker
        self._listener = listener
        self._light = Lane("small", _LIGHT_THREADS, CHECK_LIGHT_AT_ONCE)
        self._heavy = Lane("large", 1, CHECK_HEAVY_AT_ONCE)
        self._document = openapi_document()
        self.app = web.Application(middlewares=[AnswerSender().send])
        self.app.router.add_post(CHECK_PATH, self._check)
        self.app.router.add_get(OPENAPI_PATH, self._describe)
        self.app.router.add_get("/{probe:live|ready|metrics}", self._probe)
        # Prometheus sees no increase in a series that appears with its first count.
        for status in (*self._document["paths"][CHECK_PATH]["post"]["responses"], 500):
            metrics.CHECKS.labels(status)

    @property
    def is_idle(self) -> bool:
        return not (self._light.taken or self._heavy.taken)

    async def _describe(self, _: web.Request) -> web.Response:
        return web.json_response(self._document)

    async def _probe(self, request: web.Request) -> web.Response:
        # A load balancer has no token.
        if request.path == "/metrics" and not is_authorised(request, self._listener):
            return _unauthorised()
        status, body, content_type = probe(request.path)
        return web.Response(status=status, body=body, headers={"Content-Type": content_type})

    async def _check(self, request: web.Request) -> web.Response:
        with metrics.CHECK_SECONDS.time():
            response = await self._response_to(request)
        metrics.CHECKS.labels(response.status).inc()
        return response

    async def _response_to(self, request: web.Request) -> web.Response:
        if not is_authorised(request, self._listener):
            return _unauthorised()
        # A browser sends these types to another origin only if that allows it, so no web page can use this server.
        if not request.content_type.endswith(("/json", "+json")):
            return refusal(415, "send the header Content-Type: application/json")
        try:
            status, body = await self._answer(request)
        except UnreadableRecord as problem:
            return refusal(400, f"the body cannot be read: {problem}")
        except web.RequestPayloadError:
            return refusal(400, "the body cannot be read: check its Content-Encoding and length")
        except TimeoutError:
            return refusal(408, f"the body did not arrive within {CHECK_BODY_SECONDS} seconds")
        except TooLarge as excess:
            return refusal(413, str(excess))
        except JointEDIError as obstacle:
            response = refusal(503, str(obstacle))
            response.headers["Retry-After"] = "1"
            return response
        except Exception as fault:
            log.error("A request failed", cause=describe(fault))
            return refusal(500, reason_for(fault))
        return web.Response(status=status, body=body, content_type="application/json")

    async def _answer(self, request: web.Request) -> Answer:
        if (request.content_length or 0) > RECORD_BYTES:
            raise TooLarge(_PAST_THE_LIMIT)
        deadline = asyncio.get_running_loop().time() + CHECK_BODY_SECONDS
        # Many clients state no length, and one that is compressed states too little.
        body = await _read(request, LIGHT_BYTES + 1, deadline)
        if len(body) <= LIGHT_BYTES:
            with self._light.place():
                if answer := await self._light.run(self._checker.check_if_light, body):
                    return answer
        # Before the rest is read, so that no more large bodies are held than there are places.
        with self._heavy.place():
            body += await _read(request, RECORD_BYTES + 1 - len(body), deadline)
            if len(body) > RECORD_BYTES:
                raise TooLarge(_PAST_THE_LIMIT)
            return await self._heavy.run(self._checker.check_heavy, body)


def _unauthorised() -> web.Response:
    response = refusal(401, "the token is missing or wrong")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def _read(request: web.Request, most: int, deadline: float) -> bytes:
    """What has already arrived is returned even after the deadline."""
    try:
        async with asyncio.timeout_at(deadline):
            return await request.content.readexactly(most)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial
