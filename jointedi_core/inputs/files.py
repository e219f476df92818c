"""Opening a user's file as text."""

import gzip
import io
import re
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
# NUL is what UTF-16 looks like to UTF-8.
UNDECODED = re.compile("[\udc80-\udcff\0]")
WRONG_ENCODING = "its bytes do not decode; name the encoding with --encoding, such as gb18030, utf-16 or cp1252"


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
def decoded(raw: BinaryIO, path: Path, encoding: str) -> Iterator[TextIO]:
    """Bytes that do not decode come through as UNDECODED, so that they cost one line and not the file."""
    try:
        unpacked = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
        yield io.TextIOWrapper(unpacked, encoding, "surrogateescape", newline="")
    except UnicodeError:
        raise JointEDIError(f"{path}: {WRONG_ENCODING}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise JointEDIError(f"{path} is not a whole gzip file; fetch it again, or drop .gz from its name.") from None


@contextmanager
def open_text(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[TextIO]:
    with open_bytes(path) as raw, decoded(raw, path, encoding) as text:
        yield text


def kind_of(path: Path) -> str:
    """The extension that says what is inside: `csv` for `Posts.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")
