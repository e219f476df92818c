"""Sending answers, in bounded time and memory, to callers who may never read them."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler

from jointedi_core.limits import CHECK_ANSWER_SECONDS, CHECK_UNREAD_BYTES

_PIECE_BYTES = 2**16


class AnswerSender:
    """For one event loop. An answer that is being sent holds no place in a lane, so it keeps no one else out."""

    def __init__(self) -> None:
        # The size of each connection's answer, oldest first.
        self._unread: dict[asyncio.Transport, int] = {}

    @web.middleware
    async def send(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await handler(request)
        if not (connection := request.transport):
            return response
        self._unread[connection] = size = response.content_length or 0
        self._make_room()
        if size > _PIECE_BYTES and isinstance(response, web.Response) and isinstance(response.body, bytes):
            # Written whole, it would be copied into buffers that outlast this call.
            response.body = _in_pieces(response.body)
            response.headers["Content-Length"] = str(size)
        # With this limit, a write returns only once the kernel has taken all of it.
        connection.set_write_buffer_limits(high=1)
        try:
            async with asyncio.timeout(CHECK_ANSWER_SECONDS):
                await response.prepare(request)
                await response.write_eof()
        except (TimeoutError, ConnectionError):
            connection.abort()
        finally:
            self._unread.pop(connection, None)
        return response

    def _make_room(self) -> None:
        while sum(self._unread.values()) > CHECK_UNREAD_BYTES:
            oldest = next(iter(self._unread))
            del self._unread[oldest]
            oldest.abort()


async def _in_pieces(body: bytes) -> AsyncIterator[bytes]:
    for start in range(0, len(body), _PIECE_BYTES):
        yield body[start : start + _PIECE_BYTES]
