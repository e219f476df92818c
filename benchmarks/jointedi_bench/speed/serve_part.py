"""Timing `serve`. Each figure has a new server, so its cache is cold and no warm-up is left out."""

import asyncio
import math
import random
import re
import time
from collections.abc import Callable, Coroutine, Iterator, Sequence
from itertools import cycle
from typing import TypeVar

from jointedi_agents.serve.protocol import CHECK_PATH
from jointedi_bench.process import LOOPBACK, free_port
from jointedi_bench.speed.figures import Figures, milliseconds
from jointedi_bench.speed.stage import Stage
from jointedi_bench.speed.workload import Workload
from jointedi_core.batches import batches_by_size

_CALLERS = 32
_BATCH_POSTS = 500
_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_Result = TypeVar("_Result")


class _Client:
    """Bare HTTP. A full client would take as much of the cores as the server, and so halve what we call full load."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def check(self, body: bytes) -> bool:
        """Whether it was judged."""
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(LOOPBACK, self._port)
        head = f"POST {CHECK_PATH} HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(_LENGTH.findall(answer)[0]))
        self._idle.append((reader, writer))
        return answer.startswith(b"HTTP/1.1 200")

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()


def time_serve(work: Workload, stage: Stage) -> Figures:
    posts, seconds = [item.value for item in work.items if item.reading.posts], stage.plan.seconds / 2
    # From the other end, so that the small requests find no answer of theirs in the cache.
    batches = list(batches_by_size(reversed(posts), lambda _: 1, _BATCH_POSTS))

    def on_new_server(step: str, drive: Callable[[_Client], Coroutine[None, None, _Result]]) -> _Result:
        async def driven(client: _Client) -> _Result:
            try:
                return await drive(client)
            finally:
                client.close()

        stage.say(f"serve: {step}")
        with stage.without_broker() as cluster:
            cluster.start_serve(port := free_port())
            return asyncio.run(driven(_Client(port)))

    async def beside_batches(client: _Client) -> list[float]:
        small = asyncio.create_task(_open_loop(client, posts, most / 10, seconds / 2))
        for batch in cycle(batches):
            await client.check(_as_body(batch))
            if small.done():
                break
        return small.result()

    singly = ([post] for post in posts)
    most = on_new_server("full load", lambda client: _closed_loop(client, singly, _CALLERS, seconds / 2))
    waits = on_new_server("half load", lambda client: _open_loop(client, posts, most / 2, seconds))
    batched = on_new_server("batches", lambda client: _closed_loop(client, iter(batches), 2, seconds / 2))
    crowded = on_new_server("single posts beside batches", beside_batches)
    figures = {
        "single_posts_per_second": most,
        "ms_at_half_load": _with_refusals(waits) | {"first_post": 1000 * waits[0]},
        "batched_posts_per_second": batched,
        "ms_beside_batches": _with_refusals(crowded),
    }
    return {"serve": figures}


def _with_refusals(waits: list[float]) -> Figures:
    return milliseconds(waits) | {"refused": waits.count(math.inf)}


def _as_body(posts: Sequence[bytes]) -> bytes:
    return posts[0] if len(posts) == 1 else b"[" + b",".join(posts) + b"]"


async def _closed_loop(client: _Client, requests: Iterator[list[bytes]], callers: int, seconds: float) -> float:
    """Posts judged a second, where each caller asks again as soon as it is answered."""

    async def caller() -> int:
        judged = 0
        while time.monotonic() < started + seconds and (posts := next(requests, None)):
            judged += len(posts) * await client.check(_as_body(posts))
        return judged

    started = time.monotonic()
    return sum(await asyncio.gather(*(caller() for _ in range(callers)))) / (time.monotonic() - started)


async def _open_loop(client: _Client, posts: Sequence[bytes], rate: float, seconds: float) -> list[float]:
    """Posts come at random, whatever is unanswered. A wait runs from when one was due, and a refusal's has no end."""

    async def wait_for(post: bytes, due: float) -> float:
        return time.monotonic() - due if await client.check(post) else math.inf

    chance, due, asked = random.Random(0), time.monotonic(), []
    for post in posts[: max(1, int(rate * seconds))]:
        if due > time.monotonic():
            await asyncio.sleep(due - time.monotonic())
        asked.append(asyncio.create_task(wait_for(post, due)))
        due += chance.expovariate(rate)
    return await asyncio.gather(*asked)
