"""The watch. `--help` imports this, so it imports no client."""

from pydantic import Field

from jointedi_core.settings import Settings


class WatchSettings(Settings):
    recent_hours: float = Field(48, gt=0, le=24 * 14, description="Posts this new are compared with those before.")
    look_seconds: float = Field(600, ge=1, le=3600, description="The pause between two looks for new words.")
