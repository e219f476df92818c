"""The small sets of the data folder, each cut into a dev half and a test half."""

from pathlib import Path
from typing import Any

from jointedi_training.datasets.jsonl import half_of, read_jsonl
from jointedi_training.datasets.overlap import NearCopies
from jointedi_training.datasets.sources import Part


def read_half(data: Path, name: str, part: Part, field: str = "text") -> list[dict[str, Any]]:
    """The dev half was read for terms and calibrates, so a row that nearly repeats one of it cannot test."""
    rows = list(read_jsonl(data, f"{name}.jsonl"))
    seen = NearCopies(row[field] for row in half_of(rows, "dev") if part == "test")
    return [row for row in half_of(rows, part) if row[field] not in seen]
