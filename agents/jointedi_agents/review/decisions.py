"""A key pressed on the page, as feedback records."""

from datetime import UTC, datetime

from pydantic import BaseModel

from jointedi_core.feedback.records import Answer, Feedback, Name, Offset
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.intents import Intent

# A decision closes all the repeats of a sentence, and is recorded for this many.
RECORDED_REPEATS = 100


class Selection(BaseModel):
    # In code points of the item's sentence.
    start: Offset
    end: Offset
    # With one, the selected text is proposed for the lexicon.
    meaning: str | None = None


class Decision(BaseModel):
    reviewer: Name
    item: Name
    verdict: Answer
    category: Name | None = None
    intent: Intent | None = None
    action: Name | None = None
    # With one, the decision is about that text and not the item's term.
    selection: Selection | None = None

    def records(self, flags: list[Flag]) -> list[Feedback]:
        """Raises ValidationError."""
        now = datetime.now(UTC)
        return [self._record(flag, now) for flag in (flags[:1] if self.selection else flags)]

    def _record(self, flag: Flag, now: datetime) -> Feedback:
        span: dict[str, object] = {
            "start": flag.start,
            "end": flag.end,
            "flag_id": None if flag.type == SAMPLE else flag.flag_id,
            "term": flag.term,
            "meaning": flag.meaning,
        }
        if chosen := self.selection:
            span = {"start": flag.sentence_start + chosen.start, "end": flag.sentence_start + chosen.end}
            span |= {"meaning": chosen.meaning, "proposes_term": bool(chosen.meaning)}
        post = ("post_id", "field", "sentence", "sentence_start", "author_id", "model_version")
        category = (self.category or flag.category) if self.verdict == "euphemistic" else None
        return Feedback.model_validate(
            {"reviewer": self.reviewer, "reviewed_at": now, "verdict": self.verdict, "category": category}
            | {"intent": self.intent, "action": self.action, **span, **{name: getattr(flag, name) for name in post}}
        )
