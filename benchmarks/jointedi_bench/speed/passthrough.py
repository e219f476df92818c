"""The ceiling that stock Faust sets: parse each post, publish a share of them, ask no model."""

import asyncio
import os
import sys
import time
from typing import Any

import faust

DONE = "Seconds taken, by the clock and of the processor:"


def main(broker: str, source: str, sink: str, records: int, published: int) -> None:
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    # None of these bears on speed.
    options = {"web_enabled": False, "topic_allow_declare": False, "topic_disable_leader": True}
    app = faust.App(f"{source}.stock", broker=[f"kafka://{each}" for each in broker.split(",")], loop=loop, **options)
    out = app.topic(sink)

    @app.agent(app.topic(source, key_type=bytes))
    async def forward(stream: Any) -> None:
        seen, started, spent = 0, 0.0, 0.0
        async for key, post in stream.items():
            if not seen:
                started, spent = time.monotonic(), time.process_time()
            seen += 1
            for _ in range(seen * published // records - (seen - 1) * published // records):
                await out.send(key=key, value=post)
            if seen == records:
                await app.producer.flush()
                print(f"{DONE} {time.monotonic() - started} {time.process_time() - spent}", flush=True)

    faust.Worker(app, loop=loop, loglevel="error", quiet=True, redirect_stdouts=False).execute_from_commandline()


if __name__ == "__main__":
    # Faust makes a folder for its tables where it runs.
    os.chdir(sys.argv[1])
    main(sys.argv[2], sys.argv[3], sys.argv[4], int(sys.argv[5]), int(sys.argv[6]))
