"""Settings that several services share. `--help` imports this, so it imports no client."""

import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, AliasChoices, Field, SecretStr, model_validator

from jointedi_core.settings import Settings

URL = r"https?://[^\s/@,]+(/[^\s,]*)?"
TOKEN = "[!-~]+"


class CleartextSettings(Settings):
    allow_cleartext: bool = Field(False, description="Let passwords and tokens travel without TLS.")


class MetricsSettings(Settings):
    metrics_port: int | None = Field(
        None, ge=1, le=65_535, description="Serve /metrics, /live and /ready here; further processes use the next."
    )
    metrics_host: str = Field("127.0.0.1", description="The address that --metrics-port listens on.")


class RegistrySettings(CleartextSettings):
    schema_registry: str | None = Field(
        None, pattern=f"^{URL}$", description="A schema registry's URL, for posts in Avro or Protobuf."
    )
    registry_username: str | None = Field(None, description="For that registry, or its API key.")
    registry_password: SecretStr | None = Field(None, description="For that registry. Best given as a variable.")
    registry_ca: Path | None = Field(None, description="PEM file of the CA that signed the registry's certificate.")
    registry_cert: Path | None = Field(None, description="PEM certificate, for mutual TLS with the registry.")
    registry_key: Path | None = Field(None, description="That certificate's PEM key, if in a file of its own.")

    @model_validator(mode="after")
    def _whole_login(self) -> Self:
        if bool(self.registry_username) != bool(self.registry_password):
            raise ValueError("a login needs both --registry-username and --registry-password")
        if "@" in (self.schema_registry or ""):
            raise ValueError("give the registry's login as --registry-username and --registry-password")
        return self


def _fits_a_header(token: SecretStr) -> SecretStr:
    if not re.fullmatch(TOKEN, token.get_secret_value()):
        raise ValueError("a token is printable ASCII with no spaces")
    return token


Token = Annotated[SecretStr, AfterValidator(_fits_a_header)]


class Listener(NamedTuple):
    """`name` begins the names of the service's token and certificate settings."""

    name: str
    host: str
    port: int
    token: SecretStr | None
    cert: Path | None
    key: Path | None
    allow_cleartext: bool


def host_field(service: str) -> Any:
    """The option is `--host`. In a settings file or environment that services share, it is `SERVICE_host`."""
    said = "The address to listen on. Beyond loopback, it needs a token and TLS."
    return Field("127.0.0.1", validation_alias=AliasChoices(f"{service}_host", "host"), description=said)


def port_field(service: str, default: int) -> Any:
    names = AliasChoices(f"{service}_port", "port")
    return Field(default, ge=0, le=65_535, validation_alias=names, description="The port to listen on.")
