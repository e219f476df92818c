"""The bearer token of an OAUTHBEARER login."""

import re
import time
from functools import cache
from pathlib import Path
from threading import Lock

from kafka.errors import KafkaConnectionError
from kafka.net.sasl.oauth import AbstractTokenProvider

from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.service.logs import log
from jointedi_agents.service.settings import TOKEN
from jointedi_core.errors import JointEDIError, Unavailable

_RETRY_SECONDS = 5
# The rest of a token's life is for the clocks' difference, and for an endpoint that is briefly away.
_RENEW_AFTER_SHARE = 0.75


class BearerTokens(AbstractTokenProvider):
    """From a file, or by OAuth 2's client credentials grant. Threads may share one."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._lock = Lock()
        self._token = ""
        self._renew_at = self._expires_at = 0.0

    def current(self) -> str:
        """Blocks. Raises Unavailable while the endpoint is away, and JointEDIError if the settings are wrong."""
        if path := self._settings.kafka_token_file:
            return _read_token(path)
        with self._lock:
            if time.monotonic() >= self._renew_at:
                self._renew()
            return self._token

    def token(self) -> str:
        """What a Kafka client calls as it connects. It takes this error for a broker that is away, and tries again."""
        try:
            return self.current()
        except JointEDIError as problem:
            log.error("There is no token to log in to Kafka with", cause=str(problem))
            raise KafkaConnectionError(str(problem)) from None

    def extensions(self) -> dict[str, str]:
        pairs = filter(None, (self._settings.kafka_token_extensions or "").split(","))
        return dict(pair.split("=", 1) for pair in pairs)

    def _renew(self) -> None:
        """While the endpoint is away, the old token serves until it expires."""
        from jointedi_agents.kafka.token_endpoint import fetch_grant

        asked_at = time.monotonic()
        try:
            grant = fetch_grant(self._settings)
        except Unavailable:
            if time.monotonic() >= self._expires_at:
                raise
            self._renew_at = min(self._expires_at, time.monotonic() + _RETRY_SECONDS)
            return
        self._token = grant.access_token.get_secret_value()
        self._renew_at = asked_at + _RENEW_AFTER_SHARE * grant.expires_in
        self._expires_at = asked_at + grant.expires_in


@cache
def tokens_for(settings: KafkaSettings) -> BearerTokens:
    """All of a process's clients share one token."""
    return BearerTokens(settings)


def _read_token(path: Path) -> str:
    try:
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise JointEDIError(f"Cannot read {path} ({error.strerror}); check --kafka-token-file.") from None
    if not re.fullmatch(TOKEN, token):
        raise JointEDIError(f"{path} must hold a token and nothing else; check --kafka-token-file.")
    return token
