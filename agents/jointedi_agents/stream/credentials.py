"""The Kafka login, as Faust takes it."""

import asyncio
from typing import Any

import aiokafka.abc
import aiokafka.errors
import faust
import kafka.errors
from faust.auth import OAuthCredentials

from jointedi_agents.kafka.connection import kafka_tls
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.kafka.tokens import BearerTokens, tokens_for


class _AsyncTokens(aiokafka.abc.AbstractTokenProvider):
    def __init__(self, tokens: BearerTokens) -> None:
        self._tokens = tokens

    async def token(self) -> str:
        try:
            return await asyncio.to_thread(self._tokens.token)
        except kafka.errors.KafkaConnectionError as error:
            # Any error but its own would stop aiokafka's background tasks for good.
            raise aiokafka.errors.KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self._tokens.extensions()


def faust_credentials(settings: KafkaSettings) -> Any:
    context = kafka_tls(settings)
    if settings.kafka_sasl == "OAUTHBEARER":
        return OAuthCredentials(oauth_cb=_AsyncTokens(tokens_for(settings)), ssl_context=context)
    if settings.kafka_password:
        # Without the context here, Faust sends the password in clear whatever else is set.
        return faust.SASLCredentials(
            username=settings.kafka_username,
            password=settings.kafka_password.get_secret_value(),
            mechanism=settings.kafka_sasl,
            ssl_context=context,
        )
    return context and faust.SSLCredentials(context)
