"""What the watch has found, as a file in the state folder. It says where examples are, and holds no post."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ValidationError

from jointedi_core.errors import JointEDIError, first_mistake
from jointedi_core.feedback.database import key_of
from jointedi_core.whole_files import replacing

# A sure rise, most of whose uses read as coded.
STRONG_SCORE = 0.45


class Place(BaseModel):
    """Of one use, in the posts topic."""

    partition: int
    offset: int
    # A hash of the post's id and text, since a record may hold several posts.
    digest: str
    start: int
    end: int


class Finding(BaseModel):
    term: str
    category: str
    meaning: str
    nearest_meaning: str
    score: float
    uses: int
    authors: int
    expected: float
    # The uses in each equal part of the `hours` before `seen_at`.
    trend: list[int]
    hours: float
    # When this surge was first seen, and last. Times are seconds since 1970.
    since: float
    seen_at: float
    examples: list[Place]


class Findings(BaseModel):
    looked_at: float = 0
    look_seconds: float = 0
    recent_texts: int = 0
    past_texts: int = 0
    words: list[Finding] = []


class FindingsFile:
    """Every failure is a JointEDIError."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "watch" / "findings.json"

    def read(self) -> Findings:
        """Empty until the watch has looked."""
        try:
            return Findings.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return Findings()
        except OSError as error:
            raise JointEDIError(f"Cannot read {self.path} ({error.strerror}); check its rights.") from None
        except ValidationError as error:
            raise JointEDIError(f"{self.path} is damaged ({first_mistake(error)}); delete it.") from None

    def write(self, findings: Findings) -> None:
        replace_whole(self.path, lambda file: file.write(findings.model_dump_json().encode()))


def replace_whole(path: Path, write: Callable[[BinaryIO], object]) -> None:
    try:
        with replacing(path, only_writer=True) as file:
            write(file)
    except OSError as error:
        raise JointEDIError(f"Cannot write {path} ({error.strerror}); change --state-dir.") from None


def digest_of(post_id: str, text: str) -> str:
    return key_of(post_id, text).hex()
