"""Drills and benchmarks that run the product as its users do."""

import jointedi_core  # noqa: F401  (switches telemetry off)
