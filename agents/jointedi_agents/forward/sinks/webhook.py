"""A POST for each notice, signed as Standard Webhooks 1.0 lays down."""

import base64
import hmac
import time
from typing import Any

import orjson

from jointedi_agents.forward.receiver import Receiver
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import Notice
from jointedi_core.errors import UsageError
from jointedi_core.feedback.post_decision import PostDecision

_SHORTEST_KEY_BYTES = 24


class WebhookSink:
    takes_withdrawals = True

    def __init__(self, settings: SinkSettings) -> None:
        self._receiver = Receiver(settings)
        self._key = _signing_key(settings.secret)

    def send(self, notice: Notice) -> None:
        self._post(notice.id, {"type": f"flag.{notice.kind}", "timestamp": notice.time, "data": notice.data})

    def send_decision(self, decision: PostDecision) -> None:
        data = decision.model_dump(mode="json")
        self._post(decision.id, {"type": f"decision.{decision.action}", "timestamp": data["decided_at"], "data": data})

    def _post(self, event_id: str, event: dict[str, Any]) -> None:
        body, now = orjson.dumps(event), str(int(time.time()))
        signature = base64.b64encode(hmac.digest(self._key, f"{event_id}.{now}.".encode() + body, "sha256")).decode()
        headers = {"webhook-id": event_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
        self._receiver.expect_success(self._receiver.ask("POST", "", headers, body))

    def check(self) -> str:
        # Any answer will do, since a webhook need take nothing but POST.
        self._receiver.ask("HEAD", "", {})
        return f"{self._receiver.name} answers; only a flag will show whether it takes the signature"

    def close(self) -> None:
        self._receiver.close()


def _signing_key(secret: str) -> bytes:
    try:
        key = base64.b64decode(secret.removeprefix("whsec_").rstrip("=") + "==")
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_KEY_BYTES:
        raise UsageError(
            f"A webhook's secret is whsec_ and at least {_SHORTEST_KEY_BYTES} bytes in Base64; "
            "set JOINTEDI_FORWARD_SECRET to whsec_$(openssl rand -base64 32)."
        )
    return key
