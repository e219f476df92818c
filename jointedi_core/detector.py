"""Two pure steps round a Scorer: posts to candidates, and judgements to flags."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import orjson

from jointedi_core.batches import batches_by_size
from jointedi_core.context import Question, context_bounds, language_of
from jointedi_core.flag import SAMPLE, Flag
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_core.lexicon.matcher import same_context
from jointedi_core.limits import CANDIDATES_PER_POST
from jointedi_core.neighbours import judge_candidates
from jointedi_core.policy import Policy, Ruling
from jointedi_core.post import Post
from jointedi_core.risk_screen import RiskScreen
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_core.sieve import BATCH_CHARACTERS, Sifted, Spotted, sift
from jointedi_core.spreading import spread

_DIGEST_BYTES = 16


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A match in one field of a post, with the question that the model is asked about it."""

    post: Post
    field: str
    match: Match
    question: Question
    # The question in its own sentence.
    candidate: Candidate
    # Of the field's text, so that an edited post gets new flag ids.
    text_digest: str
    cut_short: bool


class Found(NamedTuple):
    """What `Detector.find` makes of one post."""

    occurrences: list[Occurrence]
    # Only a part of the post's terms is among them.
    cut_short: bool
    # A term was passed over, since the words round it are neither English nor Chinese.
    other_language: bool


class Detector:
    """Finds terms and signs of risk in posts, has the scorer judge each, and flags what the policy says."""

    def __init__(
        self,
        scorer: Scorer,
        lexicon: Lexicon | None = None,
        policy: Policy | None = None,
        screen: RiskScreen | None = None,
    ) -> None:
        self.scorer = scorer
        self.lexicon = lexicon or Lexicon.packaged()
        self.policy = policy or Policy()
        self._screen = screen or RiskScreen.packaged()

    def with_scorer(self, scorer: Scorer) -> "Detector":
        return Detector(scorer, self.lexicon, self.policy, self._screen)

    def detect(self, posts: Iterable[Post]) -> list[Flag]:
        """Blocks while the model runs. Raises UnreadableRecord for a post past a limit."""
        occurrences = self.occurrences(posts)
        return self.flags(occurrences, self.score(occurrences))

    def occurrences(self, posts: Iterable[Post]) -> list[Occurrence]:
        """Those of all the posts, in order. A post that has none is not held beyond its batch."""
        batches = batches_by_size(posts, lambda post: post.characters, BATCH_CHARACTERS)
        return [each for batch in batches for found in self.find_all(batch).values() for each in found.occurrences]

    def find(self, post: Post, most: int = CANDIDATES_PER_POST) -> Found:
        """Its occurrences. Past `most` of them, a part that is spread over its distinct terms."""
        return self.find_all([post], most).get(0) or Found([], False, False)

    def find_all(self, posts: Sequence[Post], most: int = CANDIDATES_PER_POST) -> dict[int, Found]:
        """`find`, by the place of each post in which anything was spotted, in order."""
        return {
            place: _found(posts[place], sifted, most)
            for place, sifted in sift(posts, self.lexicon.matcher, self._screen)
        }

    def spot(self, posts: Sequence[Post]) -> list[list[Spotted]]:
        """All the matches of each post, with those that were set aside."""
        sifted = dict(sift(posts, self.lexicon.matcher, self._screen))
        return [sifted[place].spotted if place in sifted else [] for place in range(len(posts))]

    def score(self, occurrences: Sequence[Occurrence]) -> list[Judgement]:
        sentences = [occurrence.candidate for occurrence in occurrences]
        return judge_candidates(self.scorer, sentences, lambda place: occurrences[place].question.in_window())

    def rulings(self, occurrences: Sequence[Occurrence], judgements: Sequence[Judgement]) -> list[Ruling]:
        """A sentence is not flagged as well if a term in it, or another view of it, has raised the alarm."""
        decided = [self.policy.decide(each.match, answer) for each, answer in zip(occurrences, judgements, strict=True)]
        alarms: dict[tuple[int, str], list[Match]] = {}
        at_risk = (place for place, ruling in enumerate(decided) if ruling.at_risk)
        for place in sorted(at_risk, key=lambda place: occurrences[place].match.is_sentence):
            each = occurrences[place]
            raised = alarms.setdefault((id(each.post), each.field), [])
            if each.match.is_sentence and any(map(each.match.overlaps, raised)):
                decided[place] = replace(decided[place], barred="a part of it is flagged for the same risk")
            else:
                raised.append(each.match)
        return decided

    def flags(self, occurrences: Sequence[Occurrence], judgements: Sequence[Judgement]) -> list[Flag]:
        decided = zip(occurrences, self.rulings(occurrences, judgements), judgements, strict=True)
        return [self._flag(each, ruling, answer.model_version) for each, ruling, answer in decided if ruling.flagged]

    def samples(self, occurrences: Sequence[Occurrence], judgements: Sequence[Judgement], share: float) -> list[Flag]:
        """That share of what stayed below its threshold, chosen by digest so that a redelivery gives the same."""
        samples = []
        for occurrence, judgement in zip(occurrences, judgements, strict=True):
            if int(occurrence.text_digest, 16) < share * 2 ** (8 * _DIGEST_BYTES):
                ruling = self.policy.decide(occurrence.match, judgement)
                if not (ruling.flagged or ruling.barred):
                    samples.append(replace(self._flag(occurrence, ruling, judgement.model_version), type=SAMPLE))
        return samples

    def _flag(self, occurrence: Occurrence, ruling: Ruling, model_version: str) -> Flag:
        entry = ruling.entry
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
            language=language_of(text[start:end]) if occurrence.match.is_sentence else entry.language,
            category=entry.category,
            severity=ruling.severity,
            area=ruling.area,
            score=ruling.score,
            threshold=ruling.threshold,
            sentence=text[left:right],
            sentence_start=left,
            author_id=post.author_id,
            url=post.url,
            created_at=post.created_at,
            source=post.source,
            passthrough=post.passthrough,
            model_version=model_version,
            lexicon_version=self.lexicon.version,
            intent=ruling.intent,
            priority=ruling.priority,
            platform_ids=post.platform_ids,
            cut_short=occurrence.cut_short,
            revision=post.revision,
        )


def _found(post: Post, sifted: Sifted, most: int) -> Found:
    wanted, cut_short = [each for each in sifted.spotted if not each.match.set_aside], sifted.cut_short
    if len(wanted) > most:
        cut_short, wanted = True, _part_of(wanted, most)
    other_language = any(each.match.other_language for each in sifted.spotted)
    return Found(occurrences_of(post, wanted, cut_short) if wanted else [], cut_short, other_language)


def occurrences_of(post: Post, spotted: Sequence[Spotted], cut_short: bool = False) -> list[Occurrence]:
    digests = {field: _digest(post.texts[field]) for field in {each.field for each in spotted}}
    occurrences = []
    for field, shown, match in spotted:
        question = match.question(shown.text)
        start, end = shown.stored_span(match.start, match.end)
        stored = match if (start, end) == (match.start, match.end) else match._replace(start=start, end=end)
        occurrences.append(Occurrence(post, field, stored, question, question.in_sentence(), digests[field], cut_short))
    return occurrences


def _part_of(spotted: list[Spotted], most: int) -> list[Spotted]:
    """Sentences that may show risk have the first claim on half of the places, so that terms cannot crowd them out."""

    def context(each: Spotted) -> str:
        return same_context(each.shown.text, each.match.start, each.match.end)

    terms = [each for each in spotted if not each.match.is_sentence]
    sentences = {context(each): each for each in spotted if each.match.is_sentence}
    chosen = list(sentences.values())[: max(most - len(terms), (most + 1) // 2)]
    chosen += spread(terms, most - len(chosen), lambda each: each.match.entries[0].term, context)
    return sorted(chosen, key=lambda each: (each.field, each.match.start))


def _digest(value: object) -> str:
    return hashlib.blake2b(orjson.dumps(value), digest_size=_DIGEST_BYTES).hexdigest()
