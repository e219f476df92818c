"""The `jointedi` command: one thin file per command."""

import jointedi_core  # noqa: F401  (switches telemetry off)
