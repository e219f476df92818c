"""/metrics, /live and /ready, from a thread of their own: they must answer when the service is stuck."""

import time
from collections.abc import Hashable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from jointedi_agents.service.metrics import READY
from jointedi_agents.service.settings import MetricsSettings
from jointedi_core.errors import JointEDIError

# Longer than any one step of the heaviest record takes on one core.
STALL_SECONDS = 120


class Health:
    """A service is live while `beat` is called in time. It is ready if it also has started, and nothing is overdue."""

    def __init__(self) -> None:
        self.started = False
        self._due: dict[Hashable, float] = {}
        self.beat()

    def beat(self, quiet_for: float = STALL_SECONDS) -> None:
        """Call it when the service makes progress, has no work, or waits for what a restart would not mend."""
        self._stalled_at = time.monotonic() + quiet_for

    def expect(self, what: Hashable, within: float) -> None:
        """Not ready after that many seconds, unless this or `stop_expecting` is called again."""
        self._due[what] = time.monotonic() + within

    def stop_expecting(self, what: Hashable) -> None:
        self._due.pop(what, None)

    @property
    def live(self) -> bool:
        return time.monotonic() < self._stalled_at

    @property
    def ready(self) -> bool:
        return self.started and self.live and all(time.monotonic() < due for due in list(self._due.values()))


HEALTH = Health()
READY.set_function(lambda: HEALTH.ready)


def probe(path: str) -> tuple[int, bytes, str]:
    """The status, body and content type to answer with."""
    if path == "/metrics":
        return 200, generate_latest(), CONTENT_TYPE_LATEST
    if (well := {"/live": HEALTH.live, "/ready": HEALTH.ready}.get(path)) is None:
        return 404, b"try /metrics, /live or /ready\n", "text/plain"
    return (200, b"yes\n", "text/plain") if well else (503, b"no\n", "text/plain")


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_GET(self) -> None:
        status, body, content_type = probe(self.path.partition("?")[0])
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """A line for each probe would drown the log."""


def serve_probes(settings: MetricsSettings) -> None:
    if settings.metrics_port is None:
        return
    try:
        server = ThreadingHTTPServer((settings.metrics_host, settings.metrics_port), _Handler)
    except OSError as error:
        address = f"{settings.metrics_host}:{settings.metrics_port}"
        raise JointEDIError(f"Cannot listen on {address} ({error.strerror}); change --metrics-port.") from None
    Thread(target=server.serve_forever, daemon=True).start()
