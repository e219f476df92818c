"""One attempt at a delivery, and when to stop making more."""

import time
from collections.abc import Callable

from jointedi_agents.forward.sink import DoubtfulFailure, Refused
from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import FORWARDED
from jointedi_core.errors import Unavailable

# A message that fails for this long, and may itself be the cause, is set aside so that the others can go.
DOUBT_SECONDS = 600


class Attempts:
    """For one thread. `name` is the forwarder's, and labels its metrics."""

    def __init__(self, name: str) -> None:
        self._delivered, self._refused = (FORWARDED.labels(name, each) for each in ("delivered", "refused"))
        # By key, when a message first met a DoubtfulFailure.
        self.doubted: dict[str, float] = {}

    def make(self, key: str, send: Callable[[], None], **logged: str) -> str | None:
        """Returns None once it is delivered, or why it is to be set aside. Raises Unavailable if it is still due."""
        refusal = None
        try:
            self._send_unless_long_doubted(key, send)
            self._delivered.inc()
        except Refused as refused:
            self._refused.inc()
            log.warning("Set aside; see `jointedi refused list`", **logged, cause=str(refused))
            refusal = f"{refused} {refused.answer}".strip()
        self.forget(key)
        return refusal

    def forget(self, key: str) -> None:
        """Its message is no longer due, so the next one with this key starts its time afresh."""
        self.doubted.pop(key, None)

    def _send_unless_long_doubted(self, key: str, send: Callable[[], None]) -> None:
        try:
            send()
        except DoubtfulFailure as failure:
            if time.monotonic() - self.doubted.setdefault(key, time.monotonic()) < DOUBT_SECONDS:
                raise
            # Every other message starts its time afresh, so a receiver that fails on all of them loses few.
            self.doubted.clear()
            raise Refused(f"For {DOUBT_SECONDS // 60} minutes: {failure}") from None
        except Unavailable:
            # The receiver is away, so the earlier failures may not have been any message's fault.
            self.doubted.clear()
            raise
