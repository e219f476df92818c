"""What is forwarded, and where to. `--help` imports this, so it imports no client."""

from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, Field

from jointedi_agents.kafka.settings import TopicName
from jointedi_agents.service.settings import URL, CleartextSettings, Token
from jointedi_core.errors import UsageError
from jointedi_core.settings import StateSettings

SinkName = Literal["webhook", "osprey", "coop", "ozone"]


class LedgerFolderSettings(StateSettings):
    forward_dir: Path | None = Field(
        None, description="Where `forward` keeps its ledger, on a local disk: the state folder."
    )

    @property
    def ledger_paths(self) -> list[Path]:
        """Of every forwarder that has run there."""
        return sorted((self.forward_dir or self.state_dir).glob("forward-*.sqlite"))

    @property
    def decision_ledger_paths(self) -> list[Path]:
        return sorted((self.forward_dir or self.state_dir).glob("decisions-*.sqlite"))


class LedgerSettings(LedgerFolderSettings):
    sink: SinkName | None = Field(None, description="The kind of tool that `forward` delivers to.")
    forward_name: TopicName | None = Field(
        None, description="Tells apart two forwarders with one kind of sink. It is the sink's name unless given."
    )

    @property
    def name(self) -> str:
        if not (name := self.forward_name or self.sink):
            raise UsageError("Name the kind of receiver with --sink.")
        return name

    @property
    def ledger_path(self) -> Path:
        return (self.forward_dir or self.state_dir) / f"forward-{self.name}.sqlite"

    @property
    def decision_ledger_path(self) -> Path:
        return self.ledger_path.with_name(f"decisions-{self.name}.sqlite")


class SinkSettings(LedgerSettings, CleartextSettings):
    forward_url: str | None = Field(
        None, pattern=f"^{URL}$", description="The webhook's URL, Coop's, or that of the Ozone account's PDS."
    )
    forward_secret: Token | None = Field(
        None,
        description="The webhook's signing secret, Coop's API key, or the Ozone account's app password. "
        "Best given as a variable.",
    )
    forward_ca: Path | None = Field(None, description="PEM file of the CA that signed the receiver's certificate.")
    osprey_topic: TopicName = Field("osprey.actions_input", description="The topic that Osprey reads its actions from.")
    osprey_broker: str | None = Field(
        None, description="HOST:PORT of Osprey's Kafka, if that is not --broker. It gets the same TLS and login."
    )
    coop_item_type: str | None = Field(None, description="The id of the item type that posts have in Coop.")
    coop_reporter_type: str | None = Field(None, description="The id of the item type that users have in Coop.")
    coop_data: str = Field("{text: post.text}", description="A JMESPath that makes the item's fields out of a notice.")
    ozone_account: str | None = Field(None, description="The handle or DID of the team member that reports to Ozone.")
    ozone_labeler: str | None = Field(None, pattern=r"^did:[a-z]+:[\w.:%-]+$", description="The Ozone service's DID.")
    ozone_reason: str = Field("com.atproto.moderation.defs#reasonOther", description="The type of each Ozone report.")

    def require(self, *names: str) -> None:
        if missing := [f"--{name.replace('_', '-')}" for name in names if not getattr(self, name)]:
            advice = "; give the secret as JOINTEDI_FORWARD_SECRET" * ("--forward-secret" in missing)
            raise UsageError(f"The sink {self.sink} needs {', '.join(missing)}{advice}.")

    @property
    def secret(self) -> str:
        return self.forward_secret.get_secret_value() if self.forward_secret else ""


class ForwardSettings(SinkSettings):
    min_priority: float = Field(
        0.5,
        ge=0,
        le=1,
        validation_alias=AliasChoices("forward_min_priority", "min_priority"),
        description="Forward only flags of at least this priority, and those of people at risk.",
    )
    forward_decisions: bool = Field(False, description="Also send moderators' decisions, to a webhook or Osprey.")
    forward_keep_days: float = Field(
        30, gt=0, le=36_500, description="How long a forwarded flag can be withdrawn, and a refused one sent again."
    )
