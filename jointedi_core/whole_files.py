"""Writing a file so that a reader, even after a crash or a power cut, finds all of the old one or all of the new."""

from contextlib import AbstractContextManager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from boltons.fileutils import atomic_save


def replacing(path: Path, *, only_writer: bool = False) -> AbstractContextManager[BinaryIO]:
    """A file that takes the place and the rights of `path` if the block ends well. Raises OSError.

    It makes the folder. Writers may overlap, and the last to end wins; but one that is killed leaves its draft behind.
    The `only_writer` of a path reuses its draft, so large ones do not pile up.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not the process's id, which is the same in every container.
    draft = f"{path.name}.part" if only_writer else f"{path.name}.{token_hex(8)}.part"
    return atomic_save(path, part_file=draft, overwrite_part=True)
