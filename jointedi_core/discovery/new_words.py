"""Of the grams that rise, those whose uses the model reads as coded."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from jointedi_core.categories import CATEGORIES
from jointedi_core.context import Question
from jointedi_core.discovery.grams import JOINER, plain
from jointedi_core.discovery.past import Past
from jointedi_core.discovery.proposal import EXAMPLES, Proposal, as_example, typical_entry
from jointedi_core.discovery.recent import Text
from jointedi_core.discovery.rising import Rising, Use, find_rising
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import TERM_CHARACTERS
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_core.slices import in_slices

# The least score with which the watch proposes a word.
PROPOSED_SCORE = 0.3
_SHORTLIST = 500
_FEW_USES, _MANY_USES = 4, 12
# For each round: the uses of a gram that the model reads, and the grams that go on for each word that is wanted.
_ROUNDS = (_FEW_USES, 8), (_MANY_USES, 3)
# Or a common word would be scored on its one or two most coded uses.
_LEAST_SHARE_SCORED = 0.5
# A rise that is this surprising halves a score, and a surer one takes less.
_DOUBTFUL_SURPRISE = 4
# The model takes an everyday word at face value, so it is also asked with a made-up one in its place.
_MADE_UP = {"en": "zorbix", "zh": "咕叽"}
# With this much of the model's belief, the categories that the lexicon gives a term are taken to explain its rise.
_KNOWN_SENSE = 0.1
_MEANINGS_ASKED = 60
_ASKED_AT_ONCE = 256


@dataclass(frozen=True)
class NewWord:
    # In its likeliest category, with that category's general meaning.
    entry: Entry
    score: float
    rising: Rising
    # Of the lexicon's meanings in that category, the one that fits the uses best.
    nearest_meaning: str
    # The most coded first.
    examples: list[Use]

    def as_proposal(self) -> Proposal:
        examples = tuple(as_example(_window(use)) for use in self.examples[:EXAMPLES])
        evidence = {
            "authors": self.rising.authors,
            "expected uses": round(self.rising.expected, 1),
            "nearest meaning": self.nearest_meaning,
        }
        return Proposal(self.entry, self.score, self.rising.count, examples, evidence)


def find_new_words(
    recent: Iterable[Text], past: Past, lexicon: Lexicon, scorer: Scorer, top: int, categories: Collection[str] = ()
) -> list[NewWord]:
    """The best first, over all categories and both languages. Blocks, and raises ScorerUnavailable."""
    shortlist = [each for each in find_rising(recent, past)[:_SHORTLIST] if 0 < len(_term(each)) <= TERM_CHARACTERS]
    for uses, going_on in _ROUNDS:
        shortlist = _by_promise(shortlist, uses, scorer, categories)[: going_on * top]
    judged = (_judged(each, lexicon, scorer) for each in shortlist)
    words = [word for word in judged if word and (word.entry.category in categories or not categories)]
    best = sorted(words, key=lambda word: -word.score)[:top]
    return [replace(word, nearest_meaning=_nearest_meaning(word, lexicon, scorer)) for word in best]


def _by_promise(grams: Sequence[Rising], uses: int, scorer: Scorer, categories: Collection[str]) -> list[Rising]:
    """The best first, by that many masked uses of each."""
    answers = _ask(scorer, [[_masked(_window(use)) for use in gram.uses(uses)] for gram in grams])
    promise = {
        gram: _score(gram, [_coded_as(answer, categories) for answer in its])
        for gram, its in zip(grams, answers, strict=True)
    }
    return sorted(grams, key=lambda gram: -promise[gram])


def _judged(rising: Rising, lexicon: Lexicon, scorer: Scorer) -> NewWord | None:
    """None for a term of the lexicon that rises in a sense that it has there."""
    uses, term = rising.uses(_MANY_USES), _term(rising)
    windows = list(map(_window, uses))
    known = {entry.category for match in lexicon.matcher.find(term) for entry in match.entries}
    masked = list(map(_masked, windows))
    # As typed, the model reads a term of the lexicon in its old sense, whatever stands round it.
    readings = _ask(scorer, [masked] if known else [windows, masked])
    scores = [fmean(answer.score for answer in of_a_use) for of_a_use in zip(*readings, strict=True)]
    answers = [answer for reading in readings for answer in reading]
    weights = [answer.score + 1e-4 for answer in answers]
    belief = dict(zip(CATEGORIES, np.average([each.categories for each in answers], 0, weights), strict=True))
    # The model cannot name a team's own category, so it cannot tell a new sense from that one.
    if sum(belief.get(category, 1) for category in known) >= _KNOWN_SENSE:
        return None
    ((language, _),) = Counter(window.language for window in windows).most_common(1)
    entry = typical_entry(lexicon, language, max(belief, key=belief.__getitem__), term)
    return NewWord(entry, _score(rising, scores), rising, "", [uses[place] for place in np.argsort(scores)[::-1]])


def _nearest_meaning(word: NewWord, lexicon: Lexicon, scorer: Scorer) -> str:
    kind = word.entry.language, word.entry.category
    counts = Counter(entry.meaning for entry in lexicon.entries if (entry.language, entry.category) == kind)
    if not (meanings := tuple(meaning for meaning, _ in counts.most_common(_MEANINGS_ASKED))):
        return ""
    answers = scorer.score([replace(_masked(_window(use)), meanings=meanings) for use in word.examples[:_FEW_USES]])
    return meanings[int(np.mean([answer.senses for answer in answers], axis=0).argmax())]


def _score(rising: Rising, scores: Sequence[float]) -> float:
    """An everyday word keeps its old uses, so only the most coded count: as large a share as the rise explains."""
    share = max(_LEAST_SHARE_SCORED, rising.excess / rising.count)
    most_coded = sorted(scores, reverse=True)[: max(1, round(share * len(scores)))]
    return fmean(most_coded) * rising.surprise / (rising.surprise + _DOUBTFUL_SURPRISE)


def _coded_as(answer: Judgement, categories: Collection[str]) -> float:
    return answer.score * (sum(map(answer.probability_of, categories)) if categories else 1)


def _ask(scorer: Scorer, groups: Sequence[Sequence[Candidate]]) -> list[list[Judgement]]:
    asked = [candidate for group in groups for candidate in group]
    answers = iter(in_slices(scorer.score, asked, _ASKED_AT_ONCE))
    return [[next(answers) for _ in group] for group in groups]


def _term(rising: Rising) -> str:
    (use,) = rising.uses(1)
    start, end = use.span
    # Without its joiners, an emoji would show as several.
    return JOINER.join(map(plain, use.of.text[start:end].split(JOINER)))


def _window(use: Use) -> Candidate:
    return Question(use.of.text, *use.span).in_window()


def _masked(window: Candidate) -> Candidate:
    return replace(window, term=_MADE_UP[window.language])
