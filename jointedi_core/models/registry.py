"""A team's models, and which of them is in service."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from jointedi_core.errors import JointEDIError
from jointedi_core.models.manifest import MANIFEST_FILE, Manifest
from jointedi_core.whole_files import replacing

BUNDLED = "bundled"
BUNDLED_MODEL = Path(__file__).with_name(BUNDLED)
LARGE = "large"
LARGE_MODEL = Path(__file__).with_name(LARGE)
_PACKAGED = {BUNDLED: BUNDLED_MODEL, LARGE: LARGE_MODEL}
MODEL_VERSION = re.compile(r"[a-z0-9]+-[0-9a-f]{12}")
_Record = TypeVar("_Record", bound=BaseModel)


def read_whole(kind: type[_Record], path: Path, remedy: str) -> _Record | None:
    """What `write_whole` wrote, or None if there is no such file. `remedy` ends the message for a bad one."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValidationError, OSError):
        raise JointEDIError(f"{path} is unreadable or from a later release; upgrade, or {remedy}.") from None


class _Service(BaseModel):
    format_version: Literal[1] = 1
    # In the order of their promotion. The last is in service, and the bundled model is beneath them all.
    promoted: list[str] = []
    rolled_back: bool = False

    @property
    def current(self) -> str:
        return self.promoted[-1] if self.promoted else BUNDLED


class Registry:
    """A folder for each version, never changed, and one small file that is replaced whole."""

    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "models"
        self._service_file = self.folder / "service.json"

    def in_service(self) -> str:
        return self._read().current

    def was_rolled_back(self) -> bool:
        """Whether the last change was a rollback."""
        return self._read().rolled_back

    def find(self, name: str) -> Path | None:
        """The folder of a version, of `bundled` or of `large`."""
        if name in _PACKAGED:
            return _PACKAGED[name]
        if not MODEL_VERSION.fullmatch(name):
            return None
        if (self.folder / name).is_dir():
            return self.folder / name
        return next((folder for folder in _PACKAGED.values() if name == Manifest.read(folder).version), None)

    def folder_of(self, name: str) -> Path:
        if folder := self.find(name):
            return folder
        raise JointEDIError(
            f"{self.folder} has no model {name}; see `jointedi models list`. Only the last refused one is kept."
        )

    def versions(self) -> list[tuple[datetime, str]]:
        """With the time that each was added, oldest first."""
        manifests = (
            each for each in self.folder.glob(f"*/{MANIFEST_FILE}") if MODEL_VERSION.fullmatch(each.parent.name)
        )
        return sorted((datetime.fromtimestamp(path.stat().st_mtime, UTC), path.parent.name) for path in manifests)

    def add(self, source: Path) -> str:
        """Copies a model folder in, whole or not at all. Returns its version."""
        manifest = Manifest.read(source)
        with self.changing():
            unfinished = self.folder / "adding"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            for path in filter(Path.is_file, source.iterdir()):
                shutil.copyfile(path, unfinished / path.name)
            # A folder that was edited by hand gets a name of its own.
            manifest.write(unfinished)
            if (self.folder / manifest.version).exists():
                shutil.rmtree(unfinished)
            else:
                _publish(unfinished, self.folder / manifest.version)
        return manifest.version

    def discard(self, version: str) -> None:
        """Deletes its folder, unless it is in service or a rollback could bring it back."""
        with self.changing():
            if version not in self._read().promoted:
                shutil.rmtree(self.folder / version)

    def promote(self, name: str, *, replacing: str | None = None) -> None:
        """With `replacing`, only if that is still in service."""
        folder = self.folder_of(name)
        # A packaged model is noted as `bundled` or `large`, since its version changes with the release.
        name = folder.name if folder in _PACKAGED.values() else name
        with self.changing():
            service = self._read()
            if replacing not in (None, service.current):
                raise JointEDIError(f"{service.current} went into service meanwhile, so {name} was not promoted.")
            self._write(_Service(promoted=service.promoted if name == service.current else [*service.promoted, name]))

    def roll_back(self) -> str:
        """Undoes the last promotion. Returns what is in service now."""
        with self.changing():
            if not (promoted := self._read().promoted):
                raise JointEDIError(
                    f"No promotion to undo in {self.folder}: the bundled model is in service. "
                    "To undo what verdicts changed, add --verdicts."
                )
            earlier = _Service(promoted=[name for name in promoted[:-1] if self.find(name)], rolled_back=True)
            self._write(earlier)
        return earlier.current

    def _read(self) -> _Service:
        return read_whole(_Service, self._service_file, "delete it and promote anew") or _Service()

    def _write(self, service: _Service) -> None:
        write_whole(self._service_file, service)

    @contextmanager
    def changing(self) -> Iterator[None]:
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "changing.lock"):
            yield


def write_whole(path: Path, record: BaseModel) -> None:
    with replacing(path) as file:
        file.write(f"{record.model_dump_json(indent=2)}\n".encode())


def _publish(unfinished: Path, path: Path) -> None:
    """On disk first, or a power cut could leave the new name on an empty file."""
    for written in unfinished.iterdir():
        with written.open("ab") as file:
            os.fsync(file.fileno())
    unfinished.replace(path)
