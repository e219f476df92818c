"""Repeated measurements."""

from collections.abc import Sequence
from statistics import median
from typing import Any


def spread(rates: Sequence[float]) -> dict[str, Any]:
    return {"median": median(rates), "min": min(rates), "max": max(rates), "repeats": len(rates)}
