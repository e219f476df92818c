"""The review desk."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, IPvAnyNetwork, model_validator

from jointedi_agents.service.settings import CleartextSettings, Listener, Token, host_field, port_field
from jointedi_core.settings import Settings


class ReviewTokenSettings(Settings):
    review_token: Token | None = Field(
        None, description="Signs in the lead who gives moderators their own tokens. Best given as a variable."
    )


class ReviewSettings(CleartextSettings, ReviewTokenSettings):
    host: str = host_field("review")
    port: int = port_field("review", 8766)
    review_cert: Path | None = Field(None, description="PEM certificate, to serve HTTPS.")
    review_key: Path | None = Field(None, description="That certificate's PEM key, if in a file of its own.")
    allowed_host: list[str] = Field([], description="A name that browsers reach the page by, besides localhost.")
    user_header: str | None = Field(
        None, pattern="^[A-Za-z0-9-]+$", description="The header in which a sign-in proxy names the moderator."
    )
    trusted_proxy: list[IPvAnyNetwork] = Field([], description="That proxy's IP address or network.")
    lead: list[str] = Field([], description="The name of a lead, among those who sign in by proxy or by name.")
    rules: Path | None = Field(None, description="Your CSV of the rules that a removal or a restriction names.")
    keep_days: float = Field(30, gt=0, le=36_500, description="How long flags stay in the queue and the overview.")
    backfill_days: float = Field(7, gt=0, le=36_500, description="How far back a term that is accepted is backfilled.")

    @model_validator(mode="after")
    def _whole_proxy(self) -> Self:
        if bool(self.user_header) != bool(self.trusted_proxy):
            raise ValueError("a sign-in proxy needs both --user-header and --trusted-proxy")
        return self

    @property
    def sign_in(self) -> Literal["name", "token", "proxy"]:
        """What the page asks of someone whom no proxy has named."""
        return "token" if self.review_token else "proxy" if self.user_header else "name"

    @property
    def listener(self) -> Listener:
        secrets = self.review_token, self.review_cert, self.review_key
        return Listener("review", self.host, self.port, *secrets, self.allow_cleartext)
