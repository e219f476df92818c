"""`serve`, and the way to it. `--help` imports this, so it imports no client."""

from pathlib import Path

from pydantic import Field

from jointedi_agents.service.settings import URL, CleartextSettings, Listener, Token, host_field, port_field


class _TokenSettings(CleartextSettings):
    serve_token: Token | None = Field(None, description="The bearer token of `serve`. Best given as a variable.")


class ServeSettings(_TokenSettings):
    host: str = host_field("serve")
    port: int = port_field("serve", 8767)
    serve_cert: Path | None = Field(None, description="PEM certificate, to serve HTTPS.")
    serve_key: Path | None = Field(None, description="That certificate's PEM key, if in a file of its own.")

    @property
    def listener(self) -> Listener:
        secrets = self.serve_token, self.serve_cert, self.serve_key
        return Listener("serve", self.host, self.port, *secrets, self.allow_cleartext)


class ServeCallerSettings(_TokenSettings):
    serve_url: str | None = Field(None, pattern=f"^{URL}$", description="Where `serve` answers, to check it too.")
    serve_ca: Path | None = Field(None, description="PEM file of the CA that signed the certificate of `serve`.")
