"""The JSON Lines files of the data folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import orjson

from jointedi_core.categories import Language
from jointedi_core.errors import JointEDIError

Row = TypeVar("Row")


def data_file(data: Path, name: str) -> Path:
    if not (data / name).is_file():
        raise JointEDIError(f"{data / name} is missing; point --data at a folder laid out as in docs/training.md.")
    return data / name


def read_jsonl(data: Path, name: str) -> Iterator[dict[str, Any]]:
    with data_file(data, name).open("rb") as file:
        yield from (orjson.loads(line) for line in file if line.strip())


def half_of(rows: list[Row], part: str) -> list[Row]:
    """Of a set in `checks`. The first, third, fifth and so on were read for terms, so only the others can test."""
    return rows[part == "test" :: 2]


def read_pool(data: Path, language: Language) -> dict[str, str]:
    return {post["id"]: post["text"] for post in read_jsonl(data, f"stream/pool-{language}.jsonl")}
