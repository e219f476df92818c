"""Words that stand where a category's terms stand: shortlisted by their neighbours, then put to the model."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.context import candidate_at, language_of
from jointedi_core.discovery.proposal import EXAMPLES, Proposal, as_example, typical_entry
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_core.limits import DISCOVERY_CHARACTERS
from jointedi_core.neighbours import judge
from jointedi_core.policy import Policy
from jointedi_core.scorer import Candidate, Scorer
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import ENTITY, HANDLE, LINK
from jointedi_training.discovery.neighbours import NeighbourLikeness
from jointedi_training.discovery.words import Uses, Words

# So that one common term does not speak for its whole category.
_SEEDS_PER_TERM = 25
_FEWEST_SEEDS = 10
# About three in four unknown terms are among this many words with the likest neighbours.
_SHORTLIST = 1500
# One use sorts out most of the shortlist. The better part is then asked about more.
_USES_ASKED = 6
# A word's score is discounted by its place on the shortlist: to two thirds at 100, and under half at 1,000.
_DISCOUNT_PLACES, _DISCOUNT_POWER = 25, 0.25
Track = Callable[[Sequence[Any], str], Iterable[Any]]


def discover_terms(
    texts: Iterable[str],
    lexicon: Lexicon,
    scorer: Scorer,
    categories: Sequence[str] = (),
    top: int = 20,
    track: Track = lambda steps, _: steps,
) -> list[Proposal]:
    by_language = _distinct_prose(texts)
    proposals = []
    for language in filter(by_language.__contains__, LANGUAGES):
        words = Words(by_language[language], language)
        terms = {term: uses for term, uses in words.possible_terms().items() if not lexicon.matcher.find(term)}
        if not terms:
            continue
        neighbours = NeighbourLikeness(words, terms)
        matches = _known_matches(words, lexicon)
        wanted = [category for category in sorted(matches) if category in categories or not categories]
        templates = {category: typical_entry(lexicon, language, category) for category in wanted}
        answers = _Answers(words, terms, [template.meaning for template in templates.values()], scorer)
        for category in track(wanted, f"Searching {language} posts"):
            seeds = _seeds(words, matches[category], category, scorer)
            if len(seeds.starts) >= _FEWEST_SEEDS:
                likeness = neighbours.likeness(seeds)
                shortlist = sorted(likeness, key=lambda term: -likeness[term])[: max(_SHORTLIST, 2 * top)]
                proposals += _ranked(shortlist, templates[category], answers, top)
    return proposals


def _distinct_prose(texts: Iterable[str]) -> dict[Language, list[str]]:
    """Reposts would make one sentence's words look like a trend."""
    distinct: defaultdict[Language, dict[str, None]] = defaultdict(dict)
    size = 0
    for text in texts:
        if (size := size + len(text)) > DISCOVERY_CHARACTERS:
            raise JointEDIError(f"The posts are past the limit of {DISCOVERY_CHARACTERS:,} characters; give a sample.")
        prose = " ".join(legible(ENTITY.sub(" ", HANDLE.sub(" ", LINK.sub(" ", text)))).split())
        distinct[language_of(prose)][prose] = None
    return {language: list(kept) for language, kept in distinct.items()}


def _known_matches(words: Words, lexicon: Lexicon) -> defaultdict[str, list[tuple[int, Match]]]:
    matches = defaultdict(list)
    taken: Counter[str] = Counter()
    for post in random.Random(0).sample(range(len(words.texts)), len(words.texts)):
        for match in lexicon.matcher.find(words.texts[post]):
            taken[match.entries[0].term] += 1
            for entry in match.entries if taken[match.entries[0].term] <= _SEEDS_PER_TERM else ():
                matches[entry.category].append((post, match))
    return matches


def _seeds(words: Words, matches: list[tuple[int, Match]], category: str, scorer: Scorer) -> Uses:
    """Where known terms stand in their coded sense."""
    judgements = judge(scorer, [match.question(words.texts[post]) for post, match in matches])
    decisions = map(Policy().decide, (match for _, match in matches), judgements)
    coded = [found for found, d in zip(matches, decisions, strict=True) if d.flagged and d.entry.category == category]
    starts = [words.position_of(post, match.start) for post, match in coded]
    ends = [words.position_of(post, match.end - 1) + 1 for post, match in coded]
    return Uses(np.array(starts, np.int64), np.array(ends, np.int64))


class _Answers:
    """One pass of the model answers for every category's meaning, so a use is asked about once."""

    def __init__(self, words: Words, terms: dict[str, Uses], meanings: list[str], scorer: Scorer) -> None:
        self._words, self._meanings, self._scorer = words, meanings, scorer
        self.terms = terms
        self.sample = cache(self._sample)
        self._senses: dict[Candidate, tuple[float, ...]] = {}

    def scores(self, candidates: list[Candidate], meaning: str) -> list[float]:
        new = [candidate for candidate in candidates if candidate not in self._senses]
        self._senses.update(zip(new, (judgement.senses for judgement in self._scorer.score(new)), strict=True))
        return [self._senses[candidate][self._meanings.index(meaning)] for candidate in candidates]

    def _sample(self, term: str) -> list[Candidate]:
        words, uses = self._words, self.terms[term]
        starts = random.Random(term).sample(uses.starts.tolist(), min(_USES_ASKED, len(uses.starts)))
        places = [(words.texts[words.posts[start]], int(words.offsets[start])) for start in starts]
        return [candidate_at(text, offset, offset + len(term), *self._meanings) for text, offset in places]


def _ranked(shortlist: list[str], template: Entry, answers: _Answers, top: int) -> list[Proposal]:
    scores: dict[str, list[float]] = {term: [] for term in shortlist}
    discounts = {term: (1 + place / _DISCOUNT_PLACES) ** -_DISCOUNT_POWER for place, term in enumerate(shortlist)}
    ranked = shortlist
    for asked, kept in ((slice(0, 1), 2 * top + 20), (slice(1, None), top)):
        questions = [(term, candidate) for term in ranked for candidate in answers.sample(term)[asked]]
        given = answers.scores([question for _, question in questions], template.meaning)
        for (term, _), score in zip(questions, given, strict=True):
            scores[term].append(score * discounts[term])
        ranked = sorted(ranked, key=lambda term: -fmean(scores[term]))[:kept]
    return [
        Proposal(
            replace(template, term=term),
            fmean(scores[term]),
            len(answers.terms[term].starts),
            tuple(map(as_example, answers.sample(term)[:EXAMPLES])),
        )
        for term in ranked
    ]
