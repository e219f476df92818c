"""The bearer token of an OAUTHBEARER login."""

import re
import time
from functools import cache
from threading import Lock
from urllib.parse import quote_plus

import httpx
from kafka.errors import KafkaConnectionError
from kafka.net.sasl.oauth import AbstractTokenProvider
from pydantic import BaseModel, Field, ValidationError

from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.service.logs import log
from jointedi_agents.service.tls import refuse_cleartext, tls_context
from jointedi_core.errors import JointEDIError, Unavailable

_TOKEN = "[!-~]+"
_TIMEOUT_SECONDS = 5
# The rest of a token's life is for the clocks' difference, and for an endpoint that is briefly away.
_RENEW_AFTER_SHARE = 0.75


class _Grant(BaseModel):
    access_token: str = Field(pattern=f"^{_TOKEN}$")
    # RFC 6749 lets an endpoint leave it out.
    expires_in: float = 60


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
            try:
                token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
            except OSError as error:
                raise JointEDIError(f"Cannot read {path} ({error.strerror}); check --kafka-token-file.") from None
            if not re.fullmatch(_TOKEN, token):
                raise JointEDIError(f"{path} must hold a token and nothing else; check --kafka-token-file.")
            return token
        with self._lock:
            if time.monotonic() >= self._renew_at:
                self._renew()
            return self._token

    def token(self) -> str:
        """For a client that is connecting. It takes a failure as a broker that is away, and tries again."""
        try:
            return self.current()
        except JointEDIError as problem:
            log.error("There is no token to log in to Kafka with", cause=str(problem))
            raise KafkaConnectionError(str(problem)) from None

    def extensions(self) -> dict[str, str]:
        pairs = filter(None, (self._settings.kafka_token_extensions or "").split(","))
        return dict(pair.split("=", 1) for pair in pairs)

    def _renew(self) -> None:
        asked_at = time.monotonic()
        try:
            grant = _ask_endpoint(self._settings)
        except Unavailable:
            if time.monotonic() >= self._expires_at:
                raise
            self._renew_at = min(self._expires_at, time.monotonic() + _TIMEOUT_SECONDS)
            return
        self._token = grant.access_token
        self._renew_at = asked_at + _RENEW_AFTER_SHARE * grant.expires_in
        self._expires_at = asked_at + grant.expires_in


@cache
def tokens_for(settings: KafkaSettings) -> BearerTokens:
    """All of a process's clients share one token."""
    return BearerTokens(settings)


def _ask_endpoint(settings: KafkaSettings) -> _Grant:
    try:
        url = httpx.URL(settings.kafka_token_url or "")
    except httpx.InvalidURL:
        raise JointEDIError("--kafka-token-url is no URL; give one like https://login.example/token.") from None
    if url.scheme == "http":
        refuse_cleartext("The client's secret", url.host, "use https://", allowed=settings.allow_cleartext)
    secret = settings.kafka_password.get_secret_value() if settings.kafka_password else ""
    scope = {"scope": settings.kafka_token_scope} if settings.kafka_token_scope else {}
    endpoint = f"The token endpoint at {url.host}"
    try:
        response = httpx.post(
            url,
            data={"grant_type": "client_credentials", **scope},
            # RFC 6749, 2.3.1: each is form-encoded first.
            auth=(quote_plus(settings.kafka_username or ""), quote_plus(secret)),
            verify=tls_context(settings.kafka_token_ca),
            timeout=_TIMEOUT_SECONDS,
            trust_env=False,
        )
    except httpx.HTTPError as error:
        fix = "check --kafka-token-url and --kafka-token-ca"
        raise Unavailable(f"{endpoint} does not answer ({type(error).__name__}); {fix}.") from None
    status = f"HTTP {response.status_code}"
    if response.is_server_error or response.status_code == 429:
        raise Unavailable(f"{endpoint} is overloaded or restarting ({status}).")
    if response.status_code in (400, 401, 403):
        fix = "check --kafka-username, --kafka-password and --kafka-token-scope"
        raise JointEDIError(f"{endpoint} refuses the login ({status}); {fix}.")
    try:
        return _Grant.model_validate_json(response.content)
    except ValidationError:
        raise JointEDIError(f"{endpoint} gave no token ({status}); check --kafka-token-url.") from None
