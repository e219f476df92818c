"""Why a text was or was not flagged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from jointedi_core.adjusting.adjustment import Adjustment, Shift, shifted, total_offset
from jointedi_core.context import context_bounds
from jointedi_core.detector import Detector, Occurrence, occurrences_of
from jointedi_core.intents import Intent
from jointedi_core.policy import Policy, Ruling
from jointedi_core.post import Post
from jointedi_core.scorer import Judgement


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """Why one match was or was not flagged."""

    type: str = "explanation"
    post_id: str
    field: str = ""
    flagged: bool = False
    reason: str
    start: int = 0
    end: int = 0
    text: str = ""
    term: str = ""
    meaning: str = ""
    score: float | None = None
    intent: Intent | None = None
    priority: float | None = None
    sentence: str
    sentence_start: int = 0


def explain(detector: Detector, posts: Sequence[Post], adjustment: Adjustment | None = None) -> Iterator[Explanation]:
    """One for each match, those set aside too, and one for each post that has none. `adjustment` is the scorer's."""
    spotted = detector.spot(posts)
    found = list(map(occurrences_of, posts, spotted))
    asked = [each for own in found for each in own if not each.match.set_aside]
    judgements = detector.score(asked)
    answers = zip(judgements, detector.rulings(asked, judgements), strict=True)
    for post, own in zip(posts, found, strict=True):
        if not own:
            text = " ".join(post.texts.values())
            opening = text[: context_bounds(text, 0, 0)[1]]
            yield Explanation(post_id=post.id, reason="it holds no term of the lexicon", sentence=opening)
        for each in own:
            yield _explained(detector, adjustment, each, *((None, None) if each.match.set_aside else next(answers)))


def _explained(
    detector: Detector,
    adjustment: Adjustment | None,
    occurrence: Occurrence,
    judgement: Judgement | None,
    ruling: Ruling | None,
) -> Explanation:
    post, field, match = occurrence.post, occurrence.field, occurrence.match
    entry, reason = (ruling.entry, ruling.reason) if ruling else (match.entries[0], match.set_aside)
    flag = ruling if ruling and ruling.flagged else None
    shifts = adjustment.shifts_for(occurrence.candidate, judgement) if adjustment and judgement else {}
    if judgement and ruling and not ruling.always and total_offset(shifts):
        reason += f"; {_what_verdicts_changed(shifts, judgement.score)}"
    if flag and judgement:
        reason += f"; priority {flag.priority:.2f}, {_why_that_priority(detector.policy, flag, judgement)}"
    if match.restored:
        reason = f"{'sounds like' if match.by_sound else 'read as'} {match.restored}; {reason}"
    text = post.texts[field]
    left, right = context_bounds(text, match.start, match.end)
    return Explanation(
        post_id=post.id,
        field=field,
        flagged=bool(flag),
        reason=reason,
        start=match.start,
        end=match.end,
        text=text[match.start : match.end],
        term=entry.term,
        meaning=entry.meaning,
        score=ruling.score if ruling else None,
        intent=flag.intent if flag else None,
        priority=flag.priority if flag else None,
        sentence=text[left:right],
        sentence_start=left,
    )


def _what_verdicts_changed(shifts: Mapping[str, Shift], score: float) -> str:
    offset = total_offset(shifts)
    counted = (f"{name} ({each.coded:,} coded, {each.everyday:,} everyday)" for name, each in shifts.items())
    way = "raised" if offset > 0 else "lowered"
    return f"verdicts on {' and '.join(counted)} {way} its score from {shifted(score, -offset):.2f}"


def _why_that_priority(policy: Policy, ruling: Ruling, judgement: Judgement) -> str:
    if ruling.at_risk:
        return "since a person may be at risk"
    table, intents = policy.priorities, judgement.intents
    intent = f"{ruling.intent} ({intents[ruling.intent]:.0%} sure)" if ruling.intent else "unknown"
    return (
        f"from {table.area_weight(ruling.area, ruling.severity):.2f} for {ruling.severity} {ruling.area}"
        f" × {table.intent_weight(intents):.2f} for intent {intent}"
        f" × {table.score_weight(ruling.score):.2f} for its score"
    )
