"""What travels on the decisions topic. docs/decisions.md describes each field."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from jointedi_core.feedback.records import Identifier, Name, VersionedRecord

# `withdrawn` says that no decision stands any longer.
Action = Literal["leave", "remove", "restrict", "escalate", "reach_out", "withdrawn"]
Change = Literal["decided", "corrected", "undone"]
Ground = Literal["terms", "law"]


class Fact(BaseModel):
    """A flag that the moderator judged. It has the lexicon's words and a place in the post, and none of its text."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    flag_id: str | None
    field: str
    start: int
    end: int
    term: str | None
    meaning: str | None
    category: str | None
    verdict: str
    model_version: str | None


class PostDecision(VersionedRecord):
    """What is to be done about one post from now on. It takes the place of the post's earlier ones."""

    type: Literal["decision"] = "decision"
    id: str = Field(pattern="^[0-9a-f]{32}$")
    sequence: int
    change: Change
    action: Action
    previous_action: Action | None = None
    post_id: Identifier
    author_id: Identifier | None = None
    platform_ids: dict[str, str] = Field(default_factory=dict)
    url: str | None = None
    created_at: str | None = None
    language: str | None = None
    rule: str | None = None
    ground: Ground | None = None
    reference: str | None = None
    explanation: str | None = None
    facts: tuple[Fact, ...] = ()
    automated_detection: bool = True
    automated_decision: bool = False
    reviewer: Name
    decision_id: Name
    decided_at: AwareDatetime
    # These four are of the post's most urgent flag, and of its first decision that was not withdrawn.
    area: str | None = None
    urgency: str | None = None
    flagged_at: AwareDatetime | None = None
    first_decided_at: AwareDatetime | None = None
