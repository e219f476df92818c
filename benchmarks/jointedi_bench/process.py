"""A child process that can be stopped, killed, frozen and started again."""

import signal
import socket
import subprocess
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from jointedi_core.errors import JointEDIError

LOOPBACK = "127.0.0.1"
_PORTS_GIVEN: deque[int] = deque(maxlen=100)


def free_port() -> int:
    """None of the last few given, which their takers may not have bound yet."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = int(listener.getsockname()[1])
        _PORTS_GIVEN.append(port := free_port() if port in _PORTS_GIVEN else port)
    return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Process:
    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        *,
        ready_when: str = "",
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """`ready_when` is what it prints once it serves."""
        self.log = log
        self._command = command
        self._ready_when = ready_when
        self._environment = environment
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        return self._child.pid if self._child else 0

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def start(self, *, wait: bool = True) -> Self:
        earlier = self.output().count(self._ready_when)
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment
            )
        if wait and self._ready_when:
            self.wait_for(lambda: self.output().count(self._ready_when) > earlier)
        return self

    def wait_for(self, condition: Callable[[], object], seconds: float = 180, every: float = 0.1) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if not self.running or time.monotonic() > deadline:
                state = "timed out" if self.running else "ended"
                self.kill()
                raise JointEDIError(f"{self.log.stem} {state}; see {self.log}, which ends: {self.output()[-600:]}")
            time.sleep(every)

    def signal(self, number: signal.Signals) -> None:
        if self._child:
            self._child.send_signal(number)

    def stop(self) -> int:
        """With SIGTERM. Returns the exit status."""
        self.signal(signal.SIGTERM)
        return self._child.wait(60) if self._child else 0

    def kill(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
