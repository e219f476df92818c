"""Two pure steps round a Scorer: posts to candidates, and judgements to flags."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import orjson

from jointedi_core.context import context_bounds
from jointedi_core.errors import UnreadableRecord
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_core.limits import CANDIDATES_PER_POST, HITS_PER_TEXT, POST_CHARACTERS
from jointedi_core.policy import Decision, Policy
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate, Judgement, Scorer

_DIGEST_BYTES = 16


@dataclass(frozen=True, slots=True)
class Occurrence:
    post: Post
    field: str
    match: Match
    candidate: Candidate
    # Of the field's text, so that an edited post gets new flag ids.
    text_digest: str


class Detector:
    """Finds the lexicon's terms in posts, has the scorer judge each, and flags what the policy says."""

    def __init__(self, scorer: Scorer, lexicon: Lexicon | None = None, policy: Policy | None = None) -> None:
        self.scorer = scorer
        self.lexicon = lexicon or Lexicon.packaged()
        self.policy = policy or Policy()

    def detect(self, posts: Iterable[Post]) -> list[Flag]:
        """Blocks while the model runs. Raises UnreadableRecord for a post past a limit."""
        occurrences = [occurrence for post in posts for occurrence in self.find(post)]
        return self.flags(occurrences, self.score(occurrences))

    def find(self, post: Post) -> list[Occurrence]:
        if post.characters > POST_CHARACTERS:
            raise UnreadableRecord(f"its text is longer than the limit of {POST_CHARACTERS:,} characters")
        occurrences: list[Occurrence] = []
        for field, text in post.texts.items():
            found = self.lexicon.matcher.find(text, HITS_PER_TEXT)
            matches = list(filter(self.policy.needs_model, found))
            if len(occurrences) + len(matches) > CANDIDATES_PER_POST:
                raise UnreadableRecord(f"it holds more terms than the limit of {CANDIDATES_PER_POST:,} a post")
            digest = _digest(text) if matches else ""
            occurrences += (Occurrence(post, field, match, match.candidate(text), digest) for match in matches)
        return occurrences

    def score(self, occurrences: Sequence[Occurrence]) -> list[Judgement]:
        return self.scorer.score([occurrence.candidate for occurrence in occurrences]) if occurrences else []

    def flags(self, occurrences: Sequence[Occurrence], judgements: Sequence[Judgement]) -> list[Flag]:
        flags = []
        for occurrence, judgement in zip(occurrences, judgements, strict=True):
            if (decision := self.policy.decide(occurrence.match, judgement)).flagged:
                flags.append(self._flag(occurrence, decision, judgement.model_version))
        return flags

    def samples(self, occurrences: Sequence[Occurrence], judgements: Sequence[Judgement], share: float) -> list[Flag]:
        """That share of what stayed below its threshold, the same on redelivery."""
        samples = []
        for occurrence, judgement in zip(occurrences, judgements, strict=True):
            if int(occurrence.text_digest, 16) < share * 2 ** (8 * _DIGEST_BYTES):
                decision = self.policy.decide(occurrence.match, judgement)
                if not (decision.flagged or decision.ignored):
                    samples.append(replace(self._flag(occurrence, decision, judgement.model_version), type=SAMPLE))
        return samples

    def _flag(self, occurrence: Occurrence, decision: Decision, model_version: str) -> Flag:
        entry = decision.entry
        post, start, end = occurrence.post, occurrence.match.start, occurrence.match.end
        text = post.texts[occurrence.field]
        left, right = context_bounds(text, start, end)
        return Flag(
            flag_id=_digest([post.id, occurrence.field, occurrence.text_digest, start, end, entry.term]),
            post_id=post.id,
            field=occurrence.field,
            start=start,
            end=end,
            text=text[start:end],
            term=entry.term,
            meaning=entry.meaning,
            language=entry.language,
            category=entry.category,
            severity=decision.severity,
            area=decision.area,
            score=decision.score,
            threshold=decision.threshold,
            sentence=text[left:right],
            sentence_start=left,
            author_id=post.author_id,
            url=post.url,
            created_at=post.created_at,
            source=post.source,
            passthrough=post.passthrough,
            model_version=model_version,
            lexicon_version=self.lexicon.version,
            intent=decision.intent,
            priority=decision.priority,
        )


def _digest(value: object) -> str:
    return hashlib.blake2b(orjson.dumps(value), digest_size=_DIGEST_BYTES).hexdigest()
