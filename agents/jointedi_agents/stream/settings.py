"""An agent's own settings. `--help` imports this, so it imports no client."""

from pydantic import Field

from jointedi_core.settings import Settings


class BatchSettings(Settings):
    batch_records: int = Field(1000, ge=1, le=10_000, description="The most records in a batch.")
    batch_seconds: float = Field(0.01, gt=0, le=60, description="How long a batch waits to fill.")


class SampleSettings(Settings):
    sample_share: float = Field(0.02, ge=0, le=1, description="Of unflagged matches, the share sent for review.")


class ProcessSettings(Settings):
    processes: int = Field(1, ge=1, le=256, description="How many agents to run on this machine.")
