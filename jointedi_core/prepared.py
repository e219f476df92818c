"""Tables that take long to work out, kept in the user's cache folder so that the next start is quick."""

import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
from platformdirs import user_cache_path

from jointedi_core.whole_files import replacing

_FILES_KEPT = 24
_CODE = ("text/*.*", "lexicon/*.py", "models/compact/*.py", "categories.py", "context.py", "inputs/tables.py")


def prepared(name: str, work_out: Callable[[], Any]) -> Any:
    """What `work_out` gives, as JSON's types. `name` must change with all that it depends on, but for code.

    A damaged file, or a folder that cannot be read or written, costs only time.
    """
    path = user_cache_path("jointedi") / "prepared" / f"{name}-{_code_stamp()}.tables"
    with suppress(OSError):
        checksum, _, tables = path.read_bytes().partition(b"\n")
        if checksum == _checksum(tables):
            return orjson.loads(tables)
    tables = orjson.dumps(work_out())
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(_checksum(tables) + b"\n" + tables)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_FILES_KEPT]:
            old.unlink()
    return orjson.loads(tables)


def _checksum(tables: bytes) -> bytes:
    return b"%08x" % zlib.crc32(tables)


@cache
def _code_stamp() -> str:
    """Changes with the code that reads, folds and indexes terms and encodes meanings, and with its dictionaries."""
    core, digest = Path(__file__).parent, hashlib.sha256()
    for path in sorted(path for pattern in _CODE for path in core.glob(pattern)):
        digest.update(path.read_bytes())
    for library in filter(None, map(find_spec, ("opencc", "pypinyin", "rjieba", "symspellpy"))):
        digest.update(str(Path(library.origin or "").stat().st_mtime_ns).encode())
    return digest.hexdigest()[:12]
