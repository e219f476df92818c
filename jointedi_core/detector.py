"""Two pure steps round a Scorer: posts to candidates, and verdicts to flags."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import orjson

from jointedi_core.context import context_bounds
from jointedi_core.errors import UnreadableRecord
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_core.limits import CANDIDATES_PER_POST, HITS_PER_TEXT, POST_CHARACTERS
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate, Scorer, Verdict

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
            matches = [match for match in found if not all(map(self.policy.ignores, match.entries))]
            if len(occurrences) + len(matches) > CANDIDATES_PER_POST:
                raise UnreadableRecord(f"it holds more terms than the limit of {CANDIDATES_PER_POST:,} a post")
            digest = _digest(text) if matches else ""
            occurrences += (Occurrence(post, field, match, match.candidate(text), digest) for match in matches)
        return occurrences

    def score(self, occurrences: Sequence[Occurrence]) -> list[Verdict]:
        return self.scorer.score([occurrence.candidate for occurrence in occurrences]) if occurrences else []

    def flags(self, occurrences: Sequence[Occurrence], verdicts: Sequence[Verdict]) -> list[Flag]:
        flags = []
        for occurrence, verdict in zip(occurrences, verdicts, strict=True):
            entry, threshold = self.sense(occurrence.match, verdict)
            if verdict.score >= threshold and not self.policy.ignores(entry):
                flags.append(self._flag(occurrence, verdict, entry, threshold))
        return flags

    def samples(self, occurrences: Sequence[Occurrence], verdicts: Sequence[Verdict], share: float) -> list[Flag]:
        """That share of what stayed below its threshold, the same on redelivery."""
        samples = []
        for occurrence, verdict in zip(occurrences, verdicts, strict=True):
            if int(occurrence.text_digest, 16) < share * 2 ** (8 * _DIGEST_BYTES):
                entry, threshold = self.sense(occurrence.match, verdict)
                if verdict.score < threshold and not self.policy.ignores(entry):
                    samples.append(replace(self._flag(occurrence, verdict, entry, threshold), type=SAMPLE))
        return samples

    def sense(self, match: Match, verdict: Verdict) -> tuple[Entry, float]:
        """The entry that the model finds likeliest here, and the score that it must reach."""
        entry = max(match.entries, key=lambda entry: verdict.probability_of(entry.category))
        return entry, self.policy.threshold_for(entry, verdict.threshold)

    def _flag(self, occurrence: Occurrence, verdict: Verdict, entry: Entry, threshold: float) -> Flag:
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
            severity=entry.severity,
            area=entry.area,
            score=verdict.score,
            threshold=threshold,
            sentence=text[left:right],
            sentence_start=left,
            author_id=post.author_id,
            url=post.url,
            created_at=post.created_at,
            source=post.source,
            passthrough=post.passthrough,
            model_version=verdict.model_version,
            lexicon_version=self.lexicon.version,
        )


def _digest(value: object) -> str:
    return hashlib.blake2b(orjson.dumps(value), digest_size=_DIGEST_BYTES).hexdigest()
