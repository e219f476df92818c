"""Every lexicon that went live, whole, so that an old flag can be explained after an edit or an upgrade."""

import io
from datetime import UTC, datetime
from pathlib import Path

from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.rows import write_entries
from jointedi_core.whole_files import replacing


class LexiconHistory:
    """A file for each version in the state folder. Several processes may keep the same one at once."""

    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "lexicons"

    def keep(self, lexicon: Lexicon) -> None:
        path = self._folder / f"{lexicon.version}.csv"
        try:
            if not path.exists():
                write_entries(lexicon.entries, rows := io.StringIO(newline=""))
                with replacing(path) as file:
                    file.write(rows.getvalue().encode())
        except OSError as error:
            raise JointEDIError(
                f"Cannot keep the lexicon in {self._folder} ({error.strerror}); set `state_dir` to a writable folder."
            ) from None

    def load(self, version: str) -> Lexicon:
        path = self._folder / f"{version}.csv"
        if not path.is_file():
            raise JointEDIError(f"{self._folder} has no lexicon {version}; set `state_dir` to that of the agents.")
        return Lexicon().changed_by(path)

    def versions(self) -> list[tuple[datetime, str]]:
        """With the time that each first went live, oldest first."""
        return sorted(
            (datetime.fromtimestamp(path.stat().st_mtime, UTC), path.stem) for path in self._folder.glob("*.csv")
        )
