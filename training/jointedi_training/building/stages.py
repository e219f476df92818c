"""Work that is done once for each set of inputs, so that a stopped chain goes on where it was."""

import hashlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from jointedi_training.progress import console


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def staged(work: Path, name: str, inputs: object, make: Callable[[Path], None]) -> Path:
    """The folder that `make` filled. Its name changes with the `repr` of `inputs`, which may name earlier stages.

    Until `make` returns the folder has another name, and keeps any checkpoint from an earlier try.
    """
    folder = work / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:10]}"
    if not folder.exists():
        unfinished, began = folder.with_name(f"{folder.name}.unfinished"), time.monotonic()
        unfinished.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        shutil.rmtree(checkpoints_in(unfinished), ignore_errors=True)
        unfinished.replace(folder)
        console.log(f"{folder.name} took {(time.monotonic() - began) / 60:.1f} minutes")
    return folder


def checkpoints_in(folder: Path) -> Path:
    return folder / "checkpoints"
