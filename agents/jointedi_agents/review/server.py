"""The desk's files and its API over HTTP."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from jointedi_agents.review.accounts import Moderator
from jointedi_agents.review.api import Api, Endpoint
from jointedi_agents.review.guard import HEADERS, guard
from jointedi_agents.review.posts_topic import READERS_AT_ONCE
from jointedi_agents.review.refusals import Forbidden, NotSignedIn, Refused
from jointedi_agents.review.requests import FromTab, SignIn, SignOut
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.service.serving import refusal
from jointedi_core.errors import JointEDIError, first_mistake
from jointedi_core.limits import REVIEW_REQUEST_BYTES

_PAGE = Path(__file__).with_name("page")
_Work = Callable[[web.Request, bytes], object]


def create_app(api: Api, settings: ReviewSettings) -> web.Application:
    threads = ThreadPoolExecutor(3 * READERS_AT_ONCE)

    def sender(request: web.Request) -> Moderator | None:
        named = request.headers.getall(settings.user_header, []) if settings.user_header else []
        return api.accounts.identify(_bearer(request), request.remote, named)

    def signed_in(endpoint: Endpoint) -> _Work:
        def work(request: web.Request, body: bytes) -> object:
            if not (who := sender(request)):
                raise NotSignedIn("you are not signed in")
            if endpoint.leads_only and not who.is_lead:
                raise Forbidden("only a lead may do that")
            return endpoint.work(who, endpoint.body.model_validate_json(body))

        return work

    def session(request: web.Request, _: bytes) -> object:
        who = sender(request)
        return {"me": who and who._asdict(), "sign_in": settings.sign_in}

    def sign_out(request: web.Request, body: bytes) -> None:
        if (tab := SignOut.model_validate_json(body).tab) and (who := sender(request)):
            api.endpoints["release"].work(who, FromTab(tab=tab))
        api.accounts.sign_out(_bearer(request))

    async def index(_: web.Request) -> web.FileResponse:
        return web.FileResponse(_PAGE / "index.html")

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    works: dict[str, _Work] = {
        "session": session,
        "sign-in": lambda _, body: {"secret": api.accounts.sign_in(SignIn.model_validate_json(body))},
        "sign-out": sign_out,
        **{path: signed_in(endpoint) for path, endpoint in api.endpoints.items()},
    }
    app = web.Application(middlewares=[guard(settings)], client_max_size=REVIEW_REQUEST_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes([web.get("/", index), web.static("/page", _PAGE)])
    app.add_routes(web.post(f"/api/{path}", _handler(work, threads)) for path, work in works.items())
    return app


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _handler(work: _Work, threads: ThreadPoolExecutor) -> Handler:
    """The page sends a request again after a 503, and never after a 4xx."""

    async def handle(request: web.Request) -> web.Response:
        try:
            answer = await asyncio.get_running_loop().run_in_executor(threads, work, request, await request.read())
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, f"it is larger than the limit of {REVIEW_REQUEST_BYTES // 2**20} MiB")
        except ValidationError as error:
            return refusal(400, first_mistake(error))
        except Refused as reason:
            return refusal(reason.status, str(reason))
        except JointEDIError as problem:
            return refusal(503, str(problem).rstrip("."))
        return web.json_response(body=orjson.dumps(answer or {}))

    return handle
