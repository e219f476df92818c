"""What the page sends. No request says who sends it: the sign-in does."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from jointedi_core.categories import Language
from jointedi_core.feedback.records import Answer, Identifier, Name, Offset
from jointedi_core.intents import Intent
from jointedi_core.limits import CANDIDATES_PER_POST, CASE_FLAGS, MEANING_CHARACTERS

_POSTS_AT_ONCE = 100
Role = Literal["reviewer", "lead"]
Number = Annotated[int, Field(ge=0, lt=2**63)]
# A case that is all but full may still take one more post.
Numbers = Annotated[list[Number], Field(max_length=CASE_FLAGS + CANDIDATES_PER_POST)]
Meaning = Annotated[str, Field(min_length=1, max_length=MEANING_CHARACTERS)]
PersonName = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\P{C}+$", max_length=100)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class SignIn(Request):
    name: PersonName | None = None
    token: str | None = None


class SignOut(Request):
    # Its case goes back to the queue.
    tab: Name | None = None


class Account(Request):
    name: PersonName
    role: Role = "reviewer"


class Filters(Request):
    severity: Literal["coded", "polite"] | None = "coded"
    area: Name | None = None
    intent: Name | None = None
    category: Name | None = None
    language: Language | None = None


class FromTab(Request):
    # Made up by the page, so that two tabs of one moderator get different cases.
    tab: Name


class Deal(FromTab):
    filters: Filters = Filters()
    skipped: Numbers = []
    # Dealt before any other, whatever the filters, if it waits and no one else holds it.
    prefer: Number | None = None
    # Likewise, but after people at risk.
    resume: Number | None = None


class Watch(Deal):
    case: Number
    flags: Numbers


class Change(FromTab):
    # Made up by the page, so that a request that is sent again counts once.
    id: Name


class Decision(Change):
    case: Number
    # Those that the moderator had on screen, and no others.
    flags: Numbers
    verdict: Literal["euphemistic", "literal", "unclear"]
    category: Name | None = None
    intent: Intent | None = None
    action: Name | None = None
    rule: Name | None = None


class Miss(Change):
    # Any flag of the post.
    flag: Number
    field: Identifier
    # In code points of the field.
    start: Offset
    end: Offset
    category: Name
    # With one, the text is proposed for the lexicon.
    meaning: Meaning | None = None


class Undo(FromTab):
    decision: Name


class Correction(Change):
    serials: Numbers
    verdict: Answer
    # Each stays as it was unless given.
    category: Name | None = None
    intent: Intent | None = None
    action: Name | None = None
    rule: Name | None = None


class Search(Request):
    post: Identifier | None = None
    author: Identifier | None = None
    term: Name | None = None
    reviewer: Name | None = None
    action: Name | None = None
    before: Number | None = None


class OfFlag(Request):
    flag: Number


class OfFlags(Request):
    flags: list[Number] = Field(max_length=_POSTS_AT_ONCE)


class OfPosts(Request):
    posts: list[Identifier] = Field(max_length=_POSTS_AT_ONCE)


class Period(Request):
    hours: int = Field(24, ge=1, le=24 * 366)


class Term(Request):
    term: Name
    category: Name | None = None
    meaning: Meaning | None = None

    @property
    def cells(self) -> dict[str, str]:
        """As a row of the lexicon."""
        return self.model_dump(include=set(Term.model_fields), exclude_none=True)


class Acceptance(Term):
    # The meaning that the term has in that category, if it has another.
    replace: bool = False


class Upload(Request):
    text: str
