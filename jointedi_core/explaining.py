"""Why a text was or was not flagged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jointedi_core.context import context_bounds
from jointedi_core.detector import Detector
from jointedi_core.lexicon.match import Match
from jointedi_core.post import Post
from jointedi_core.scorer import Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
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
    sentence: str
    sentence_start: int = 0


def explain(detector: Detector, posts: Sequence[Post]) -> Iterator[Explanation]:
    """One for each match, those set aside too, and one for each post that has none."""
    examined = [
        [(field, match) for field, text in post.texts.items() for match in detector.lexicon.matcher.examine(text)]
        for post in posts
    ]
    asked = [
        match.candidate(post.texts[field])
        for post, matches in zip(posts, examined, strict=True)
        for field, match in matches
        if not match.set_aside
    ]
    verdicts = iter(detector.scorer.score(asked))
    for post, matches in zip(posts, examined, strict=True):
        if not matches:
            text = " ".join(post.texts.values())
            opening = text[: context_bounds(text, 0, 0)[1]]
            yield Explanation(post_id=post.id, reason="it holds no term of the lexicon", sentence=opening)
        for field, match in matches:
            yield _explained(detector, post, field, match, None if match.set_aside else next(verdicts))


def _explained(detector: Detector, post: Post, field: str, match: Match, verdict: Verdict | None) -> Explanation:
    entry, flagged, reason = match.entries[0], False, match.set_aside
    if verdict:
        entry, threshold = detector.sense(match, verdict)
        flagged = verdict.score >= threshold and not detector.policy.ignores(entry)
        side = "reaches" if verdict.score >= threshold else "is below"
        reason = f"its score as {entry.category}, {verdict.score:.2f}, {side} the threshold of {threshold:.2f}"
        if detector.policy.ignores(entry):
            reason = f"the category {entry.category} is switched off"
    if match.restored:
        reason = f"{'sounds like' if match.by_sound else 'read as'} {match.restored}; {reason}"
    text = post.texts[field]
    left, right = context_bounds(text, match.start, match.end)
    return Explanation(
        post_id=post.id,
        field=field,
        flagged=flagged,
        reason=reason,
        start=match.start,
        end=match.end,
        text=text[match.start : match.end],
        term=entry.term,
        meaning=entry.meaning,
        score=verdict.score if verdict else None,
        sentence=text[left:right],
        sentence_start=left,
    )
