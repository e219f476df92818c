"""One group of settings for every Kafka client."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka import errors as kafka_errors

from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.service.tls import tls_context
from jointedi_core.errors import JointEDIError

# Event Hubs drops a connection that is idle for 240 s, without telling the client.
IDLE_MS = 180_000
CLIENT_ID = "jointedi"
_BOOTSTRAP_MS = 6000

# Every failure comes back as an exception too, and is told once, in one line.
logging.getLogger("kafka").addHandler(logging.NullHandler())
logging.getLogger("kafka").propagate = False


def kafka_tls(settings: KafkaSettings) -> ssl.SSLContext | None:
    guards_password = settings.kafka_sasl and not settings.allow_cleartext
    if settings.kafka_tls or settings.kafka_ca or settings.kafka_cert or guards_password:
        return tls_context(settings.kafka_ca, settings.kafka_cert, settings.kafka_key)
    return None


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    context = kafka_tls(settings)
    options: dict[str, Any] = {
        "bootstrap_servers": settings.broker.split(","),
        "bootstrap_timeout_ms": _BOOTSTRAP_MS,
        "reconnect_backoff_max_ms": 2000,
        "connections_max_idle_ms": IDLE_MS,
        "metadata_max_age_ms": IDLE_MS,
        "client_id": CLIENT_ID,
        "security_protocol": ("SASL_" if settings.kafka_sasl else "") + ("SSL" if context else "PLAINTEXT"),
        "ssl_context": context,
    }
    if settings.kafka_sasl == "OAUTHBEARER":
        # It brings in the logger, which is slow to import.
        from jointedi_agents.kafka.tokens import tokens_for

        # Asked for now, since a client reports a missing token as a broker that it cannot reach.
        tokens_for(settings).current()
        options |= {"sasl_mechanism": settings.kafka_sasl, "sasl_oauth_token_provider": tokens_for(settings)}
    elif settings.kafka_password:
        options["sasl_mechanism"] = settings.kafka_sasl
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    if settings.broker_version:
        options["api_version"] = tuple(map(int, settings.broker_version.split(".")))
    return options


@contextmanager
def _client(kind: Any, settings: KafkaSettings, **options: Any) -> Iterator[Any]:
    broker = f"Kafka at {settings.broker}"
    try:
        client = kind(**client_options(settings), **options)
    except (kafka_errors.KafkaError, OSError) as error:
        # kafka-python ends a refused login and a failed handshake with the same error as a broker that is away.
        raise JointEDIError(f"Cannot reach {broker} ({type(error).__name__}); {_fix(settings)}.") from None
    try:
        yield client
    except kafka_errors.KafkaError as error:
        raise JointEDIError(f"{broker} failed a request ({type(error).__name__}); check its health and ACLs.") from None
    finally:
        client.close()


def _fix(settings: KafkaSettings) -> str:
    tls = "that it speaks TLS with a certificate that --kafka-ca vouches for"
    if not settings.kafka_sasl:
        plain = "start it (`make kafka`), or check --broker and whether it wants --kafka-tls"
        return f"check --broker, and {tls}" if kafka_tls(settings) else plain
    proof = "the token's scope and expiry" if settings.kafka_sasl == "OAUTHBEARER" else "the user and password"
    return f"check the login (--kafka-sasl, {proof}), --broker" + (f", and {tls}" if kafka_tls(settings) else "")


def admin_client(settings: KafkaSettings) -> Any:
    return _client(KafkaAdminClient, settings)


def producer_client(settings: KafkaSettings, patience_seconds: int = 120) -> Any:
    return _client(
        KafkaProducer,
        settings,
        acks="all",
        # An idempotent producer fails every record after one that the topic finds too large.
        enable_idempotence=False,
        # Without idempotence, this is what keeps a retried record in order.
        max_in_flight_requests_per_connection=1,
        linger_ms=20,
        delivery_timeout_ms=1000 * patience_seconds,
        request_timeout_ms=250 * patience_seconds,
        max_block_ms=500 * patience_seconds,
        batch_size=min(256 * 1024, settings.request_bytes // 2),
        max_request_size=settings.request_bytes,
        allow_auto_create_topics=False,
    )


def consumer_client(settings: KafkaSettings, group: str | None = None, **options: Any) -> Any:
    """For partitions assigned by hand. It commits only when told to."""
    return _client(
        KafkaConsumer,
        settings,
        group_id=group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        allow_auto_create_topics=False,
        max_poll_records=2000,
        **options,
    )
