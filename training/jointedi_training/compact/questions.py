"""What teachers are asked: a labelled epoch, the matches in public posts, and variations that no one has labelled."""

import random
from collections import defaultdict
from dataclasses import replace

from jointedi_core.categories import Language
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.scorer import Candidate
from jointedi_training.compact.mixture import Mixture, any_sentence, in_either_view, word_spans
from jointedi_training.compact.padding import PIECE, pieces_kept
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.spans import LabelledSpan, example_of
from jointedi_training.datasets.splits import Splits

# For each labelled example.
_VARIATIONS = 0.35
_REAL_SENTENCES = 0.08
_MOST_MATCHES_OF_A_TERM = 30
_POSTS_READ_FOR_WORDS = 10_000


class Questions:
    def __init__(self, splits: Splits, lexicon: Lexicon, language: Language) -> None:
        self._labelled = Mixture(splits, lexicon, language)
        self._posts = [post.text for post in splits.unlabelled] or [e.candidate.after or "." for e in splits.written]
        self._matches: defaultdict[str, list[Example]] = defaultdict(list)
        for text in self._posts:
            for match in lexicon.matcher.find(text):
                example = example_of(LabelledSpan(text, match.start, match.end, UNSURE), match)
                if example.candidate.language == language:
                    self._matches[example.term].append(example)
        self._entries = [entry for entry in lexicon.entries if entry.language == language]
        self._area_of = {entry.meaning: entry.area for entry in lexicon.entries}
        self._entries_by_area: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            self._entries_by_area[entry.area].append(entry)
        self._frames_by_area: defaultdict[str, list[Candidate]] = defaultdict(list)
        for example in splits.written + splits.real:
            self._frames_by_area[self._area(example.candidate)].append(example.candidate)
        self._risk_sentences = [e.candidate.term for e in splits.risk if e.candidate.asks_risk]
        step = 1 + len(self._posts) // _POSTS_READ_FOR_WORDS
        self._words = sorted({text[at:end] for text in self._posts[::step] for at, end in word_spans(text, language)})

    def draw(self, rng: random.Random) -> list[Example]:
        labelled = self._labelled.draw(rng)
        matches = [
            in_either_view(example, rng)
            for examples in self._matches.values()
            for example in rng.sample(examples, min(len(examples), _MOST_MATCHES_OF_A_TERM))
        ]
        sentences = [
            any_sentence(text, rng) for text in rng.choices(self._posts, k=int(_REAL_SENTENCES * len(labelled)))
        ]
        frames = rng.choices(labelled + matches, k=int(_VARIATIONS * len(labelled)))
        return labelled + matches + sentences + [Example(self._varied(each.candidate, rng), UNSURE) for each in frames]

    def _varied(self, candidate: Candidate, rng: random.Random) -> Candidate:
        if candidate.asks_risk:
            return replace(candidate, term=rng.choice([self._blur, self._cross])(candidate.term, rng) or candidate.term)
        changes = [self._kindred_term, self._kindred_term, self._any_term, self._new_term, self._spliced, self._blurred]
        for change in rng.sample(changes, rng.choice((1, 1, 2))):
            candidate = change(candidate, rng)
        return candidate

    def _area(self, candidate: Candidate) -> str:
        return self._area_of.get(candidate.meanings[0], "") if candidate.meanings else ""

    def _kindred_term(self, candidate: Candidate, rng: random.Random) -> Candidate:
        entry = rng.choice(self._entries_by_area.get(self._area(candidate), self._entries))
        return replace(candidate, term=entry.term, meanings=(entry.meaning,), typed_as="")

    def _any_term(self, candidate: Candidate, rng: random.Random) -> Candidate:
        return self._kindred_term(replace(candidate, meanings=()), rng)

    def _new_term(self, candidate: Candidate, rng: random.Random) -> Candidate:
        return replace(candidate, term=rng.choice(self._words), typed_as="")

    def _spliced(self, candidate: Candidate, rng: random.Random) -> Candidate:
        other = rng.choice(self._frames_by_area.get(self._area(candidate), [candidate]))
        return replace(candidate, before=other.before) if rng.random() < 0.5 else replace(candidate, after=other.after)

    def _blurred(self, candidate: Candidate, rng: random.Random) -> Candidate:
        return replace(candidate, before=self._blur(candidate.before, rng), after=self._blur(candidate.after, rng))

    def _blur(self, text: str, rng: random.Random) -> str:
        """With some words gone or changed, which shows the student the ones that the teachers go by."""
        pieces = pieces_kept(text, 0.12, rng)
        return "".join(piece if rng.random() > 0.12 else f" {rng.choice(self._words)}" for piece in pieces)

    def _cross(self, sentence: str, rng: random.Random) -> str:
        """Its beginning, and the end of another sentence about risk."""
        first, second = PIECE.findall(sentence), PIECE.findall(" " + rng.choice(self._risk_sentences or [sentence]))
        return "".join(first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second) // 2) :]).strip()
