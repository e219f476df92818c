"""The running services."""

import jointedi_core  # noqa: F401  (switches telemetry off)
