"""Data sets, training and evaluation."""

import jointedi_core  # noqa: F401  (switches telemetry off)
