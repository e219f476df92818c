"""Of the grams that rise, those whose uses the model reads as coded."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from jointedi_core.categories import CATEGORIES
from jointedi_core.context import Question
from jointedi_core.discovery.grams import plain
from jointedi_core.discovery.past import Past
from jointedi_core.discovery.proposal import EXAMPLES, Proposal, typical_entry
from jointedi_core.discovery.recent import Text
from jointedi_core.discovery.rising import Rising, Use, find_rising
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import TERM_CHARACTERS
from jointedi_core.scorer import Candidate, Judgement, Scorer

_SHORTLIST = 500
# A few uses sort out most of the shortlist. The better part is then asked about more.
_FIRST_USES, _USES_ASKED = 4, 12
_FINALISTS_A_ROW = 3
# A rise that is this surprising halves a score, and a surer one takes less.
_DOUBTFUL_SURPRISE = 4
# The model takes an everyday word at face value, so it is also asked with a made-up one in its place.
_MADE_UP = {"en": "zorbix", "zh": "咕叽"}
# With this much of the model's belief, the categories that the lexicon gives a term are taken to explain its rise.
_KNOWN_SENSE = 0.2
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
        windows = map(_window, self.examples[:EXAMPLES])
        examples = tuple(f"{each.before}[{each.term}]{each.after}" for each in windows)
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
    glances = _ask(scorer, [[_masked(_window(use)) for use in each.uses(_FIRST_USES)] for each in shortlist])
    promise = [
        _score(each, [_coded_as(answer, categories) for answer in answers])
        for each, answers in zip(shortlist, glances, strict=True)
    ]
    finalists = [shortlist[place] for place in np.argsort(promise)[::-1][: _FINALISTS_A_ROW * top]]
    judged = (_judged(each, lexicon, scorer) for each in finalists)
    words = [word for word in judged if word and (word.entry.category in categories or not categories)]
    best = sorted(words, key=lambda word: -word.score)[:top]
    return [replace(word, nearest_meaning=_nearest_meaning(word, lexicon, scorer)) for word in best]


def _judged(rising: Rising, lexicon: Lexicon, scorer: Scorer) -> NewWord | None:
    """None for a term of the lexicon that rises in a sense that it has there."""
    uses, term = rising.uses(_USES_ASKED), _term(rising)
    windows = list(map(_window, uses))
    as_typed, masked = _ask(scorer, [windows, list(map(_masked, windows))])
    scores = [(one.score + other.score) / 2 for one, other in zip(as_typed, masked, strict=True)]
    answers = [*as_typed, *masked]
    weights = [answer.score + 1e-4 for answer in answers]
    belief = dict(zip(CATEGORIES, np.average([each.categories for each in answers], 0, weights), strict=True))
    known = {entry.category for match in lexicon.matcher.find(term) for entry in match.entries}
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
    answers = scorer.score([replace(_masked(_window(use)), meanings=meanings) for use in word.examples[:_FIRST_USES]])
    return meanings[int(np.mean([answer.senses for answer in answers], axis=0).argmax())]


def _score(rising: Rising, scores: Sequence[float]) -> float:
    return fmean(scores) * rising.surprise / (rising.surprise + _DOUBTFUL_SURPRISE)


def _coded_as(answer: Judgement, categories: Collection[str]) -> float:
    return answer.score * (sum(map(answer.probability_of, categories)) if categories else 1)


def _ask(scorer: Scorer, groups: Sequence[Sequence[Candidate]]) -> list[list[Judgement]]:
    asked = [candidate for group in groups for candidate in group]
    parts = (asked[start : start + _ASKED_AT_ONCE] for start in range(0, len(asked), _ASKED_AT_ONCE))
    answers = (answer for part in parts for answer in scorer.score(part))
    return [[next(answers) for _ in group] for group in groups]


def _term(rising: Rising) -> str:
    (use,) = rising.uses(1)
    start, end = use.span
    return plain(use.of.text[start:end])


def _window(use: Use) -> Candidate:
    return Question(use.of.text, *use.span).in_window()


def _masked(window: Candidate) -> Candidate:
    return replace(window, term=_MADE_UP[window.language])
