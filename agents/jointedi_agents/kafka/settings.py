"""The broker and its topics. `--help` imports this, so it imports no client."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from jointedi_agents.service.settings import URL, CleartextSettings
from jointedi_core.categories import slug
from jointedi_core.limits import RECORD_BYTES
from jointedi_core.settings import Settings

# Room for the largest record, its key and a dead letter's headers.
MESSAGE_BYTES = 2 * RECORD_BYTES
# Event Hubs closes a connection on a request of over 1,046,528 bytes.
_EVENT_HUBS_REQUEST_BYTES = 1_000_000
_EXTENSION = r"[A-Za-z]+=[^\s,]+"
_TOPIC_NAME = re.compile(r"[A-Za-z0-9._-]{1,200}")
_PLACEHOLDER = re.compile(r"\{(category|severity|area|intent)\}")
_ADDRESS = re.compile(r"(?:[A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")


def _topic_name(name: str) -> str:
    if not _TOPIC_NAME.fullmatch(name):
        raise ValueError("a topic's name is up to 200 letters, digits, dots, hyphens and underscores")
    return name


TopicName = Annotated[str, AfterValidator(_topic_name)]


class KafkaSettings(CleartextSettings):
    broker: str = Field("127.0.0.1:9092", description="HOST:PORT; several with commas between.")
    broker_version: str | None = Field(
        None, pattern=r"^\d+\.\d+$", description="Such as 2.3, for a broker that misreports what it speaks."
    )
    kafka_tls: bool = Field(False, description="Use TLS. A CA, a certificate or SASL turns it on too.")
    kafka_ca: Path | None = Field(None, description="PEM file of the CA to trust, in place of the system's.")
    kafka_cert: Path | None = Field(None, description="PEM certificate, for mutual TLS.")
    kafka_key: Path | None = Field(None, description="That certificate's PEM key, if in a file of its own.")
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = Field(
        None, description="SASL mechanism."
    )
    kafka_username: str | None = Field(None, description="For SASL; with OAUTHBEARER, the client's id.")
    kafka_password: SecretStr | None = Field(
        None, description="For SASL; with OAUTHBEARER, the client's secret. Best given as a variable."
    )
    kafka_token_url: str | None = Field(
        None, pattern=f"^{URL}$", description="For OAUTHBEARER: the URL that gives a token for that id and secret."
    )
    kafka_token_scope: str | None = Field(None, description="The scope to ask that URL for.")
    kafka_token_ca: Path | None = Field(None, description="PEM file of the CA that signed that URL's certificate.")
    kafka_token_file: Path | None = Field(
        None, description="For OAUTHBEARER, in place of the URL: a file in which another program keeps a fresh token."
    )
    kafka_token_extensions: str | None = Field(
        None,
        pattern=f"^{_EXTENSION}(,{_EXTENSION})*$",
        description="For OAUTHBEARER: NAME=VALUE to send with the token; several with commas between.",
    )
    kafka_request_bytes: int | None = Field(
        None, ge=100_000, description="The largest request to send to Kafka: 8 MiB, or 1,000,000 for Event Hubs."
    )

    @field_validator("broker")
    @classmethod
    def _addresses(cls, broker: str) -> str:
        addresses = [address.strip() for address in broker.split(",")]
        if not all((found := _ADDRESS.fullmatch(address)) and int(found[1]) < 2**16 for address in addresses):
            raise ValueError("give it as HOST:PORT, such as 127.0.0.1:9092")
        return ",".join(addresses)

    @property
    def is_given(self) -> bool:
        """Commands that can work on the store alone use Kafka only when a broker is named."""
        return "broker" in self.model_fields_set

    @property
    def request_bytes(self) -> int:
        # Each of Azure's clouds has a domain of its own after this.
        is_event_hubs = ".servicebus." in self.broker.lower()
        return self.kafka_request_bytes or (_EVENT_HUBS_REQUEST_BYTES if is_event_hubs else MESSAGE_BYTES)

    @model_validator(mode="after")
    def _whole_login(self) -> Self:
        login = (self.kafka_sasl, self.kafka_username, self.kafka_password)
        client = (self.kafka_token_url, self.kafka_username, self.kafka_password)
        if self.kafka_sasl == "OAUTHBEARER":
            if any(client) if self.kafka_token_file else not all(client):
                raise ValueError(
                    "OAUTHBEARER needs either --kafka-token-file, "
                    "or all of --kafka-token-url, --kafka-username and --kafka-password"
                )
        elif self.kafka_token_url or self.kafka_token_file:
            raise ValueError("a token needs --kafka-sasl OAUTHBEARER")
        elif any(login) and not all(login):
            raise ValueError("SASL needs all of --kafka-sasl, --kafka-username and --kafka-password")
        if self.kafka_key and not self.kafka_cert:
            raise ValueError("--kafka-key needs --kafka-cert")
        return self


class TopicSettings(Settings):
    posts_topic: TopicName = Field("posts", description="Where posts arrive.")
    flags_topic: str = Field(
        "moderation.flags", description="Where flags go. {category}, {severity}, {area} or {intent} gives each its own."
    )
    dead_topic: TopicName = Field("posts.dead", description="Where records that cannot be judged go.")
    feedback_topic: TopicName = Field("moderation.feedback", description="For moderators' verdicts.")
    samples_topic: TopicName = Field("moderation.samples", description="For a sample of what was not flagged.")
    decisions_topic: TopicName = Field("moderation.decisions", description="For moderators' decisions about posts.")

    @field_validator("flags_topic")
    @classmethod
    def _template(cls, template: str) -> str:
        _topic_name(_PLACEHOLDER.sub("x", template))
        return template

    @model_validator(mode="after")
    def _no_loop(self) -> Self:
        if len({self.flags_topic, *self._others}) <= len(self._others):
            raise ValueError("the posts, flags, dead, feedback, samples and decisions topics must all differ")
        return self

    @property
    def _others(self) -> tuple[str, ...]:
        return self.posts_topic, self.dead_topic, self.feedback_topic, self.samples_topic, self.decisions_topic

    def flags_topic_for(self, category: str, severity: str, area: str, intent: str) -> str:
        return self.flags_topic.format(category=slug(category), severity=severity, area=slug(area), intent=intent)

    def is_flags_topic(self, name: str) -> bool:
        pattern = ".+".join(map(re.escape, _PLACEHOLDER.split(self.flags_topic)[::2]))
        return bool(re.fullmatch(pattern, name)) and name not in self._others and not name.startswith("__")


class ReplicationSettings(Settings):
    replication: int | None = Field(
        None, ge=1, description="Of each topic: 3 if there are as many brokers, or the cluster's default if more."
    )


class NewTopicSettings(ReplicationSettings):
    partitions: int = Field(6, ge=1, description="Of each topic that is created.")
    retention_days: float = Field(14, gt=0, le=36_500, description="Of each topic that is created.")


class GroupSettings(Settings):
    group: TopicName = Field("jointedi", description="The agents' consumer group.")


class StartSettings(Settings):
    start_from: Literal["earliest", "latest"] = Field(
        "earliest", alias="from", description="Where a new group, or `tail`, starts."
    )
