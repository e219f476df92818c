"""What travels on the feedback topic. docs/feedback.md describes each field."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from jointedi_core.categories import CATEGORIES, LITERAL, parse_category
from jointedi_core.errors import UnreadableRecord, first_mistake
from jointedi_core.feedback.database import key_of
from jointedi_core.intents import NO_TERM, Intent
from jointedi_core.limits import MEANING_CHARACTERS, POST_CHARACTERS, POST_METADATA_BYTES, TERM_CHARACTERS

SCHEMA = 1
_CLOCK_SKEW = timedelta(minutes=10)
_BLANK = "░"
# `withdrawn` undoes the reviewer's earlier verdict.
Answer = Literal["euphemistic", "literal", "unclear", "withdrawn"]
Identifier = Annotated[str, Field(min_length=1, max_length=POST_METADATA_BYTES)]
Name = Annotated[str, Field(min_length=1, max_length=TERM_CHARACTERS)]
Offset = Annotated[int, Field(ge=0, le=2**31)]


def key_of_span(post_id: str, field: str, start: int, end: int, marked: str) -> bytes:
    return key_of(post_id, field, start, end, marked)


class VersionedRecord(BaseModel):
    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True, serialize_by_alias=True, defer_build=True
    )

    # pydantic has a method called `schema`.
    schema_version: int = Field(SCHEMA, alias="schema")

    @field_validator("schema_version")
    @classmethod
    def _known_schema(cls, version: int) -> int:
        if version != SCHEMA:
            raise ValueError(f"this release reads format {SCHEMA}; upgrade JointEDI")
        return version

    def to_json(self) -> bytes:
        return self.model_dump_json().encode()


class Feedback(VersionedRecord):
    """One reviewer's word on one span."""

    type: Literal["verdict"] = "verdict"
    reviewer: Name
    reviewed_at: AwareDatetime
    verdict: Answer
    category: str | None = None
    # What was done about the post. It never trains: slang that breaks no rule is still slang.
    action: Name | None = None
    post_id: Identifier
    field: Identifier = "text"
    start: Offset
    end: Offset
    text: str | None = None
    sentence: str = Field(max_length=POST_CHARACTERS)
    sentence_start: Offset = 0
    author_id: Identifier | None = None
    # Set where the span was flagged, and so missing from a reported miss.
    flag_id: Name | None = None
    term: Name | None = None
    meaning: str | None = Field(None, max_length=MEANING_CHARACTERS)
    proposes_term: bool = False
    model_version: Name | None = None
    # What the post is doing, where the reviewer says.
    intent: Intent | None = None
    # The same in all the verdicts that one key press gave.
    decision_id: Name | None = None
    # The lead who wrote this in the reviewer's place.
    corrected_by: Name | None = None
    # The post was deleted, and `sentence` is no more than the marked term.
    text_dropped: bool = False
    # Where the span was a whole sentence, that is blanked out too, and this still tells which span it was.
    span_hash: str | None = Field(None, pattern="^[0-9a-f]{32}$")

    @field_validator("verdict", "type", "intent", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("category")
    @classmethod
    def _known_category(cls, name: str | None) -> str | None:
        try:
            return None if name is None or name.strip().lower() == LITERAL else parse_category(name)
        except ValueError:
            # This is logged, and a column in the wrong place may hold a post.
            raise ValueError(f"give a short one of your own, or choose from: {', '.join(CATEGORIES)}") from None

    @property
    def cuts_a_word(self) -> bool:
        """A sign of wrong offsets, where no `text` vouches for them. Rarely it is right, as in a hashtag."""
        edges = (edge - self.sentence_start for edge in (self.start, self.end))
        pairs = (self.sentence[edge - 1 : edge + 1] for edge in edges if 0 < edge < len(self.sentence))
        return self.text is None and any(pair.isascii() and pair.isalpha() for pair in pairs)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.sentence_start <= self.start < self.end <= self.sentence_start + len(self.sentence):
            raise ValueError("`start` and `end` do not lie in `sentence`; count code points from the field's start")
        if self.text not in (None, self.marked):
            raise ValueError("`text` is not what stands from `start` to `end`; count code points, not UTF-16 units")
        if self.proposes_term and self.end - self.start > TERM_CHARACTERS:
            raise ValueError(f"the proposed term is longer than the limit of {TERM_CHARACTERS} characters")
        if self.verdict == "euphemistic" and not self.category:
            raise ValueError("a euphemistic use needs a `category`")
        if self.proposes_term and not self.meaning:
            raise ValueError("a proposed term needs a `meaning`")
        return self

    @property
    def marked(self) -> str:
        return self.sentence[self.start - self.sentence_start : self.end - self.sentence_start]

    @property
    def span(self) -> bytes:
        """The same for every verdict on one span, with its text or without."""
        if self.span_hash:
            return bytes.fromhex(self.span_hash)
        return key_of_span(self.post_id, self.field, self.start, self.end, self.marked)

    def without_text(self) -> Self:
        left = {"sentence": self.marked, "sentence_start": self.start, "text_dropped": True}
        if self.term == NO_TERM:
            blanks = _BLANK * len(self.marked)
            left |= {"sentence": blanks, "text": blanks, "span_hash": self.span.hex()}
        return self.model_copy(update=left)

    @property
    def label(self) -> str | None:
        """What a model should have said, if the verdict says."""
        return {"euphemistic": self.category, "literal": LITERAL}.get(self.verdict)


class Erasure(VersionedRecord):
    """Of all that concerns a post, or an author. What the author posts after `erased_at` is moderated as usual."""

    type: Literal["erasure"] = "erasure"
    erased_at: AwareDatetime
    post_id: Identifier | None = None
    author_id: Identifier | None = None

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.post_id is None) == (self.author_id is None):
            raise ValueError("an erasure names either a `post_id` or an `author_id`")
        return self


def parse_record(fields: Any) -> Feedback | Erasure:
    """Raises UnreadableRecord."""
    if not isinstance(fields, dict):
        raise UnreadableRecord("it is not a JSON object")
    try:
        record = Erasure.model_validate(fields) if fields.get("type") == "erasure" else Feedback.model_validate(fields)
    except ValidationError as error:
        raise UnreadableRecord(first_mistake(error)) from None
    # It would outrank every correction, or erase what is not yet written.
    if (record.erased_at if isinstance(record, Erasure) else record.reviewed_at) > datetime.now(UTC) + _CLOCK_SKEW:
        raise UnreadableRecord("its time is in the future; check the clock, or add the time zone")
    return record
