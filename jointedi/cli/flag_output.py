"""Flags as a table, JSON Lines or CSV."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, Literal

import orjson
from pydantic import Field

from jointedi.cli.output import write_json
from jointedi_core.errors import UsageError
from jointedi_core.flag import FLAG_FIELDS, Flag
from jointedi_core.inputs.tables import SpreadsheetWriter
from jointedi_core.settings import Settings


class FormatSettings(Settings):
    format: Literal["table", "json", "csv"] | None = Field(
        None, description="A table on a terminal, and otherwise JSON, unless given."
    )

    @property
    def chosen(self) -> str:
        return self.format or ("table" if sys.stdout.isatty() else "json")


def flag_writer(name: str, *, retractions: bool) -> Callable[[Any], None]:
    """It takes flags, and with `retractions` those too."""
    if name == "csv" and retractions:
        raise UsageError("A retraction fits no row of flags; drop --retractions or --format csv.")
    if name == "json":
        return write_json
    if name == "csv":
        return FlagCsv().write
    # rich is slow to import.
    from jointedi.cli.flag_table import FlagTable

    return FlagTable().write


class FlagCsv:
    def __init__(self) -> None:
        self._writer = SpreadsheetWriter(sys.stdout.buffer, FLAG_FIELDS)

    def write(self, flag: Flag) -> None:
        values = (getattr(flag, name) for name in FLAG_FIELDS)
        self._writer.write(orjson.dumps(dict(v)).decode() if isinstance(v, Mapping) else v for v in values)
