"""Where judgements are cached."""

from pathlib import Path

from pydantic import Field, SecretStr, field_validator

from jointedi_agents.service.settings import CleartextSettings


class CacheSettings(CleartextSettings):
    redis: SecretStr | None = Field(None, description="redis:// or rediss:// URL, in place of a cache in this process.")
    redis_password: SecretStr | None = Field(None, description="Redis's password, if it is not in the URL.")
    redis_ca: Path | None = Field(None, description="PEM file of the CA that signed Redis's certificate.")
    cache_seconds: int = Field(86_400, ge=1, description="How long a judgement is kept.")

    @field_validator("redis")
    @classmethod
    def _scheme(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("it is no Redis URL; give one like redis://127.0.0.1:6379")
        return url
