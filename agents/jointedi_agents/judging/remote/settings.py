"""The worker, and the way to it."""

from pathlib import Path

from pydantic import Field

from jointedi_agents.service.settings import URL, CleartextSettings, Listener, Token, host_field, port_field


class TokenSettings(CleartextSettings):
    worker_token: Token | None = Field(None, description="The worker's bearer token. Best given as a variable.")


class RemoteSettings(TokenSettings):
    worker: str | None = Field(
        None,
        pattern=rf"^{URL}(, ?{URL})*$",
        description="A worker's URL, or several with commas between, in place of a model in this process.",
    )
    worker_ca: Path | None = Field(None, description="PEM file of the CA that signed the worker's certificate.")

    @property
    def urls(self) -> list[str]:
        return [url.strip() for url in self.worker.split(",")] if self.worker else []


class WorkerSettings(TokenSettings):
    host: str = host_field("worker")
    port: int = port_field("worker", 8765)
    worker_cert: Path | None = Field(None, description="PEM certificate, to serve HTTPS.")
    worker_key: Path | None = Field(None, description="That certificate's PEM key, if in a file of its own.")
    token_budget: int = Field(16_384, ge=1, description="Requests are merged into batches of about this many tokens.")

    @property
    def listener(self) -> Listener:
        secrets = self.worker_token, self.worker_cert, self.worker_key
        return Listener("worker", self.host, self.port, *secrets, self.allow_cleartext)
