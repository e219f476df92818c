"""The limit on a server's open connections, for which aiohttp has no setting."""

import asyncio
from typing import cast

import orjson
from aiohttp import web

from jointedi_agents.service.metrics import REFUSED_CONNECTIONS
from jointedi_core.limits import HTTP_CONNECTIONS

# To close a connection while its request is still arriving would reset it, and the caller might not see the refusal.
_LINGER_SECONDS = 1


class Admission(asyncio.Protocol):
    """Hands a new connection to the server if that has room. Otherwise it answers 503, and closes within a second."""

    def __init__(self, server: web.Server) -> None:
        self._server = server
        self._unanswered: asyncio.Transport | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        if len(self._server.connections) < HTTP_CONNECTIONS:
            transport.set_protocol(handler := self._server())
            handler.connection_made(transport)
            return
        REFUSED_CONNECTIONS.inc()
        self._unanswered = cast(asyncio.Transport, transport)
        asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._unanswered.abort)

    def data_received(self, data: bytes) -> None:
        if self._unanswered:
            self._unanswered.write(_refusal())
            self._unanswered = None


def _refusal() -> bytes:
    body = orjson.dumps({"error": f"the server is at its limit of {HTTP_CONNECTIONS} open connections"})
    headers = b"Content-Type: application/json\r\nContent-Length: %d\r\nRetry-After: 1\r\nConnection: close" % len(body)
    return b"HTTP/1.1 503 Service Unavailable\r\n%b\r\n\r\n%b" % (headers, body)
