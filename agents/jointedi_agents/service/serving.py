"""What the worker, `serve` and the desk share as HTTP servers."""

import asyncio
import hmac
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import cast

from aiohttp import web

from jointedi_agents.service.admission import Admission
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.settings import Listener
from jointedi_agents.service.tls import is_loopback, refuse_cleartext, tls_context
from jointedi_core.errors import JointEDIError
from jointedi_core.limits import HTTP_IDLE_SECONDS

_BACKLOG = 128
# A connection counts towards the limit only once its TLS handshake is done, so until then only this bounds it.
_HANDSHAKE_SECONDS = 10


def check_exposure(listener: Listener) -> None:
    """Raises JointEDIError for a listener beyond loopback that lacks a token or TLS."""
    name, host = listener.name, listener.host
    if not is_loopback(host) and not listener.token:
        raise JointEDIError(f"Anyone who reaches {host} could use it; set JOINTEDI_{name.upper()}_TOKEN.")
    if not listener.cert:
        refuse_cleartext(f"The {name} token", host, f"give --{name}-cert", allowed=listener.allow_cleartext)


def is_authorised(request: web.Request, listener: Listener) -> bool:
    if not listener.token:
        return True
    given = request.headers.get("Authorization", "").encode(errors="replace")
    return hmac.compare_digest(given, f"Bearer {listener.token.get_secret_value()}".encode())


def refusal(status: int, reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=status)


async def serve(app: web.Application, listener: Listener, on_ready: Callable[[str], object]) -> None:
    """Until SIGTERM or SIGINT. Requests under way are answered first. `on_ready` is given the URL."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with listening(app, listener) as url:
        HEALTH.started = True
        try:
            on_ready(url)
            await stop.wait()
        finally:
            HEALTH.started = False


@asynccontextmanager
async def listening(app: web.Application, listener: Listener) -> AsyncIterator[str]:
    """Serves while the block runs, and gives the URL."""
    host, port = listener.host, listener.port
    context = tls_context(cert=listener.cert, key=listener.key, server=True) if listener.cert else None
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, keepalive_timeout=HTTP_IDLE_SECONDS)
    await runner.setup()
    try:
        try:
            server = await asyncio.get_running_loop().create_server(
                partial(Admission, cast(web.Server, runner.server)),
                host,
                port,
                backlog=_BACKLOG,
                ssl=context,
                ssl_handshake_timeout=_HANDSHAKE_SECONDS if context else None,
            )
        except OSError as error:
            address = f"{host}:{port}"
            raise JointEDIError(f"Cannot listen on {address} ({error.strerror}); change --host or --port.") from None
        with closing(server):
            name = f"[{host}]" if ":" in host else host
            yield f"{'https' if context else 'http'}://{name}:{server.sockets[0].getsockname()[1]}"
    finally:
        await runner.cleanup()
