"""Opening a user's file as text."""

import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

import xopen as compression

from jointedi_core.errors import JointEDIError

# UTF-8, with or without the byte-order mark that spreadsheets write.
DEFAULT_ENCODING = "utf-8-sig"
_PACKED = re.compile(r"\.(gz|bz2|xz|zst)$")
_NOT_TEXT = ("xlsx", "xls", "ods", "numbers", "parquet", "avro", "zip", "7z", "rar", "tar", "tgz", "docx", "pdf")
# xopen takes the quickest library that it finds for each format, and each has an error of its own.
_LIBRARIES = {"zstd": "ZstdError", "isal_zlib": "error", "zlib_ng": "error"}
_UNPACKING_ERRORS = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError),
    *(getattr(module, error) for name, error in _LIBRARIES.items() if (module := getattr(compression, name, None))),
)
STDIN = Path("-")
_UNDECODED = re.compile("[\udc80-\udcff]")
# How a line of UTF-16 or UTF-32 begins, read as UTF-8. Any other NUL is part of a text.
_WIDE = re.compile("\0{0,3}(?:[^\0]\0{1,3}){2}")
WRONG_ENCODING = "its bytes do not decode; set `encoding` to the right one, such as gb18030, utf-16 or cp1252"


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
    """Bytes that do not decode are let through for `is_undecoded`, so that they cost a line and not the file."""
    if kind_of(path) in _NOT_TEXT:
        raise JointEDIError(f"{path} is a .{kind_of(path)} file; save it as CSV or JSON Lines.")
    try:
        yield io.TextIOWrapper(compression.xopen(raw, "rb", threads=0), encoding, "surrogateescape", newline="")
    except UnicodeError:
        raise JointEDIError(f"{path}: {WRONG_ENCODING}.") from None
    except BrokenPipeError:
        raise
    except _UNPACKING_ERRORS as error:
        raise JointEDIError(f"Cannot read {path} to its end ({error}); fetch it again, or check its name.") from None


@contextmanager
def open_text(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[TextIO]:
    with open_bytes(path) as raw, decoded(raw, path, encoding) as text:
        yield text


def is_undecoded(line: str) -> bool:
    """Whether it is in another encoding than the one that it was read in."""
    return bool(_UNDECODED.search(line) or _WIDE.match(line))


def kind_of(path: Path) -> str:
    """The extension that says what is inside: `csv` for `Posts.CSV.gz`."""
    return Path(_PACKED.sub("", path.name.lower())).suffix.lstrip(".")
