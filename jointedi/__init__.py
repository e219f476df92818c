"""The public API: `jointedi.detect(texts)`, and the parts that it is made of. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import jointedi_core  # noqa: F401  (switches telemetry off)

if TYPE_CHECKING:
    from jointedi.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """On first use, since the command line passes through this file and must start quickly."""
        return getattr(import_module("jointedi.api"), name)

    def __dir__() -> list[str]:
        return import_module("jointedi.api").__all__
