"""Whether `serve` stays small, and answers others, beside callers who never read or never finish asking."""

import select
import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path

import httpx
import orjson

from jointedi_agents.serve.protocol import CHECK_PATH
from jointedi_bench.cluster import JOINTEDI, clean_environment, peak_megabytes
from jointedi_bench.drills.checks import Check, Checks, run_checks
from jointedi_bench.process import LOOPBACK, Process, free_port
from jointedi_core.limits import CHECK_ANSWER_SECONDS, HTTP_IDLE_SECONDS

_CALLERS = 100
_MOST_MEGABYTES = 600
_GRACE_SECONDS = 5
_SMALL = {"text": "Her father passed away in May."}
# Each of its 20 flags repeats the id, so 50 of them have nearly the largest answer that there can be.
_WORDY = {"text": "Her father passed away in May. " * 20, "id": "x" * 15_000}
_CROWDED = {"nested arrays": [[_SMALL] * 90_000], "an envelope": {"data": [{"text": ""}] * 300_000}}
_HEAD = f"POST {CHECK_PATH} HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Type: application/json\r\n".encode()
_UNFINISHED = (b"", _HEAD, _HEAD + b"Content-Length: 100\r\n\r\n{")


def checks(folder: Path) -> Checks:
    environment = clean_environment(state_dir=folder, serve_port=(port := free_port()))
    with (
        Process([*JOINTEDI, "serve"], folder / "log", ready_when="Ready for checks", environment=environment) as server,
        httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=120, trust_env=False) as http,
        ExitStack() as connections,
    ):

        def call(request: bytes) -> socket.socket:
            connection = connections.enter_context(socket.create_connection((LOOPBACK, port), timeout=120))
            connection.sendall(request)
            return connection

        largest = http.post(CHECK_PATH, json=[_WORDY] * 50)
        size, at_first = len(largest.content) / 2**20, peak_megabytes(server.pid)
        yield largest.is_success and size > 12, f"a caller who reads gets all {size:.0f} MiB; the peak is {at_first} MB"

        half_open = [call(_UNFINISHED[number % len(_UNFINISHED)]) for number in range(_CALLERS)]
        all_closed_by = time.monotonic() + HTTP_IDLE_SECONDS + _GRACE_SECONDS
        deaf, statuses, others = [], set(), set()
        for number in range(_CALLERS):
            # Every tenth asks for five times as much.
            body = orjson.dumps([_WORDY] * (50 if number % 10 else 250))
            deaf.append(call(_HEAD + b"Content-Length: %d\r\n\r\n" % len(body) + body))
            statuses.add(int(deaf[-1].recv(12, socket.MSG_PEEK).split()[1]))
            others |= {http.post(CHECK_PATH, json=[_SMALL] * count).status_code for count in (1, 100)}
        yield statuses == {200, 413}, f"{_CALLERS} callers who never read were answered {sorted(statuses)}"
        yield others == {200}, f"small and large requests between theirs were answered {sorted(others)}"
        yield _peak_of(server)

        for name, crowded in _CROWDED.items():
            started, status = time.monotonic(), http.post(CHECK_PATH, json=crowded).status_code
            yield status == 413, f"too many posts in {name} got {status} in {time.monotonic() - started:.1f} s"
        yield _peak_of(server)

        time.sleep(max(all_closed_by - time.monotonic(), CHECK_ANSWER_SECONDS + _GRACE_SECONDS))
        yield _is_cut_off(deaf[-1]), f"the last who did not read was cut off after {CHECK_ANSWER_SECONDS} s"
        yield all(map(_is_closed, half_open)), f"{_CALLERS} unfinished requests were closed after {HTTP_IDLE_SECONDS} s"
        yield server.stop() == 0 and "Traceback" not in server.output(), "it stops cleanly, and logged no fault"


def _peak_of(server: Process) -> Check:
    peak = peak_megabytes(server.pid)
    return peak is not None and peak < _MOST_MEGABYTES, f"the server's peak so far is {peak} MB"


def _is_closed(connection: socket.socket) -> bool:
    while select.select([connection], [], [], 0)[0]:
        if not connection.recv(2**16):
            return True
    return False


def _is_cut_off(connection: socket.socket) -> bool:
    (response := HTTPResponse(connection)).begin()
    while response.read(2**20):
        pass
    return bool(response.length)


if __name__ == "__main__":
    run_checks("serve", checks)
