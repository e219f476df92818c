"""Opening a user's file as text."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from jointedi_core.errors import JointEDIError

# UTF-8, with or without the byte-order mark that spreadsheets write.
DEFAULT_ENCODING = "utf-8-sig"
STDIN = Path("-")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    if path == STDIN:
        yield sys.stdin.buffer
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise JointEDIError(f"Cannot read {path} ({error.strerror}); check the path.") from None
    with file:
        yield file


@contextmanager
def decoded(raw: BinaryIO, path: Path, encoding: str, option: str = "--encoding") -> Iterator[TextIO]:
    try:
        yield io.TextIOWrapper(
            gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw, encoding, newline=""
        )
    except UnicodeError:
        name = encoding.removesuffix("-sig")
        raise JointEDIError(
            f"{path} is not {name} text; name its encoding with {option}, such as gb18030, utf-16 or cp1252."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise JointEDIError(f"{path} is not a whole gzip file; fetch it again, or drop .gz from its name.") from None


@contextmanager
def open_text(path: Path, encoding: str = DEFAULT_ENCODING, option: str = "--encoding") -> Iterator[TextIO]:
    with open_bytes(path) as raw, decoded(raw, path, encoding, option) as text:
        yield text


def kind_of(path: Path) -> str:
    """The extension that says what is inside: `csv` for `Posts.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")
