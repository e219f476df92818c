"""What the worker, `serve` and the review page share as HTTP servers."""

import asyncio
import hmac
import signal
from collections.abc import Callable

from aiohttp import web

from jointedi_agents.service.probes import HEALTH
from jointedi_agents.service.settings import Listener
from jointedi_agents.service.tls import is_loopback, refuse_cleartext, tls_context
from jointedi_core.errors import JointEDIError
from jointedi_core.limits import HTTP_IDLE_SECONDS


def check_exposure(listener: Listener) -> None:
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
    context = tls_context(cert=listener.cert, key=listener.key, server=True) if listener.cert else None
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, keepalive_timeout=HTTP_IDLE_SECONDS)
    await runner.setup()
    try:
        site = web.TCPSite(runner, listener.host, listener.port, ssl_context=context)
        try:
            await site.start()
        except OSError as error:
            address = f"{listener.host}:{listener.port}"
            raise JointEDIError(f"Cannot listen on {address} ({error.strerror}); change --host or --port.") from None
        HEALTH.started = True
        on_ready(site.name)
        await stop.wait()
    finally:
        HEALTH.started = False
        await runner.cleanup()
