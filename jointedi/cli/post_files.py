"""Reading a file of posts for a command: progress, bad lines, and the exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from jointedi.cli.output import complain
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import STDIN, decoded, open_bytes
from jointedi_core.inputs.reader import PostReader, Reading, no_text_message
from jointedi_core.inputs.spreadsheet_ids import ROUNDED
from jointedi_core.inputs.values import FileRecord, is_parquet, parquet_values
from jointedi_core.settings import EncodingSettings, MappingSettings

SOME_RECORDS_FAILED = 3
PostFile = Annotated[
    Path, typer.Argument(help="JSON Lines, JSON, CSV, TSV or text, compressed or not, or Parquet; - is stdin.")
]
_SHOW_PROGRESS_FROM_BYTES = 200_000
_BATCH_CHARACTERS = 400_000
_CHARACTERS_PER_RECORD = 100
_Item = TypeVar("_Item")


def batched(items: Iterable[_Item], characters: Callable[[_Item], int], path: Path) -> Iterator[list[_Item]]:
    """Someone who is typing wants an answer to each line."""
    limit = 1 if path == STDIN and sys.stdin.isatty() else _BATCH_CHARACTERS
    return batches_by_size(items, lambda item: characters(item) + _CHARACTERS_PER_RECORD, limit)


class PostSource:
    def __init__(self, path: Path, mapping: MappingSettings, encoding: EncodingSettings) -> None:
        self.path = path
        self._reader = PostReader(mapping)
        self._encoding = encoding.encoding
        self._failures = 0
        self._has_posts = self._has_text = False
        self._other_fields: tuple[str, ...] = ()

    def records(self, *, progress: bool = True) -> Iterator[tuple[FileRecord, Reading]]:
        with ExitStack() as stack:
            raw = stack.enter_context(open_bytes(self.path))
            size = 0 if self.path == STDIN else self.path.stat().st_size
            if progress and sys.stderr.isatty() and size > _SHOW_PROGRESS_FROM_BYTES:
                from rich.console import Console
                from rich.progress import wrap_file

                bar = wrap_file(raw, size, description="Reading", console=Console(stderr=True), transient=True)
                raw = stack.enter_context(bar)
            if is_parquet(self.path):
                readings = self._reader.read_values(parquet_values(raw, self.path), self.path)
            else:
                text = stack.enter_context(decoded(raw, self.path, self._encoding))
                readings = self._reader.read_file(text, self.path)
            for record, reading in readings:
                self._has_posts |= bool(reading.posts)
                self._has_text = self._has_text or reading.characters > 0
                self._other_fields = self._other_fields or reading.other_fields
                yield record, reading

    def readable(self) -> Iterator[tuple[FileRecord, Reading]]:
        for record, reading in self.records():
            if reading.problem:
                self.report(record, reading.problem)
            else:
                yield record, reading

    def report(self, record: FileRecord, problem: str) -> None:
        self._failures += 1
        complain(f"{self.path}, {record.place}: {problem}.")

    def finish(self) -> None:
        if self._reader.rounded_ids:
            complain(f"In {self.path}, {ROUNDED}. Those posts have their line number added to the id.")
        if slip := self._reader.named.slip():
            raise JointEDIError(f"In {self.path}, {slip}.")
        if self._other_fields and not self._has_posts:
            raise JointEDIError(f"In {self.path}, {no_text_message(self._other_fields)}.")
        if self._has_posts and not self._has_text:
            complain(f"In {self.path}, the text of every post is empty; name another field with --text-field.")
        if self._failures:
            raise typer.Exit(SOME_RECORDS_FAILED)
