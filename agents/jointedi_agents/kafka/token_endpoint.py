"""OAuth 2's client credentials grant, by Authlib. It is slow to import, so import this only to ask for a token."""

import httpx2
from authlib.integrations.httpx_client import OAuth2Client, OAuthError
from pydantic import BaseModel

from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.service.settings import Token
from jointedi_agents.service.tls import tls_context, why_no_answer
from jointedi_agents.service.urls import checked_url
from jointedi_core.errors import JointEDIError, Unavailable

_TIMEOUT_SECONDS = 5


class Grant(BaseModel):
    access_token: Token
    # RFC 6749 lets an endpoint leave it out.
    expires_in: float = 60


def fetch_grant(settings: KafkaSettings) -> Grant:
    """Raises Unavailable while the endpoint is away, and JointEDIError if the settings are wrong.

    It follows no redirect and uses no proxy. No error quotes the endpoint's answer, which may repeat the secret.
    """
    url = checked_url(
        settings.kafka_token_url,
        "--kafka-token-url",
        secret="The client's secret",
        allow_cleartext=settings.allow_cleartext,
    )
    endpoint = f"The token endpoint at {url.host}"
    try:
        with _client(settings) as client:
            return Grant.model_validate(client.fetch_token(str(url), grant_type="client_credentials"))
    except httpx2.HTTPStatusError as error:
        raise _failure(endpoint, error.response.status_code) from None
    except httpx2.HTTPError as error:
        fix = "check --kafka-token-url and --kafka-token-ca"
        raise Unavailable(f"{endpoint} does not answer ({why_no_answer(error)}); {fix}.") from None
    # Authlib raises the last two for an answer that is no JSON object, or whose times are no numbers.
    except (OAuthError, ValueError, TypeError):
        raise JointEDIError(f"{endpoint} gave no token; check --kafka-token-url.") from None


def _client(settings: KafkaSettings) -> OAuth2Client:
    client = OAuth2Client(
        settings.kafka_username,
        settings.kafka_password and settings.kafka_password.get_secret_value(),
        scope=settings.kafka_token_scope,
        verify=tls_context(settings.kafka_token_ca),
        timeout=_TIMEOUT_SECONDS,
        trust_env=False,
    )
    # Authlib's own error has no status, without which a rate limit looks like a refused login.
    client.register_compliance_hook("access_token_response", httpx2.Response.raise_for_status)
    return client


def _failure(endpoint: str, status: int) -> JointEDIError:
    if status >= 500 or status == 429:
        return Unavailable(f"{endpoint} is overloaded or restarting (HTTP {status}).")
    if status in (400, 401, 403):
        fix = "check --kafka-username, --kafka-password and --kafka-token-scope"
        return JointEDIError(f"{endpoint} refuses the login (HTTP {status}); {fix}.")
    return JointEDIError(f"{endpoint} gave no token (HTTP {status}); check --kafka-token-url.")
