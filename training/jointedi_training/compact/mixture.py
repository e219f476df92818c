"""What one language's encoder is shown in an epoch. Each epoch is a fresh draw."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import rjieba

from jointedi_core.categories import LITERAL, Language
from jointedi_core.context import Question
from jointedi_core.intents import RISK_AREAS
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_core.text.sentences import sentence_bounds
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.homophones import Homophones
from jointedi_training.datasets.risk import NO_RISK, as_sentence, is_risk, sentence_example
from jointedi_training.datasets.sources import PublicPost
from jointedi_training.datasets.spans import LabelledSpan, example_of
from jointedi_training.datasets.splits import Splits

# The hundredth use of a word that is always a slur teaches little.
_MOST_OF_ONE_SENSE = 20
_MOST_PER_SENSE = 80
# The chance of each change, per example and epoch.
_WITH_NEIGHBOURS = 0.4
_CLOAKED = 0.08
_RENAMED = 0.12
_OWN_REPEATS = 2
# For each labelled example: terms out of place, posts with people's label of harm, and everyday words of other posts.
_OUT_OF_PLACE_SHARE = 0.05
_HARM_SHARE = 0.14
_PLAIN_SHARE = 0.05
# For each sentence with a label of risk: sentences round a labelled term, and of any post, that show none.
_SAFE_BY_TERM_SHARE = 0.3
_SAFE_BY_CHANCE_SHARE = 0.3
# Of Chinese everyday words, the share that stand for a run of characters that sounds like a term by chance.
_HEARD_BY_CHANCE = 0.25
# These sets ask only whether a post is sexist, so their "no" says nothing of an attack on another group.
_SEXISM_ONLY = ("edos", "swsr")
_OTHER_TARGETS = {"racist", "region", "homosexual", "politics"}
_WORD = {"en": re.compile("[A-Za-z]{3,}"), "zh": re.compile(f"[{HAN_RANGE}]{{2,}}")}


class Emphasis(NamedTuple):
    # The share of the written sentences with a marked term that an epoch has.
    written_share: float = 1
    # How often it has each sentence with a label of risk.
    risk_repeats: int = 1


_EVEN = Emphasis()


class Mixture:
    """Draws an epoch of labelled examples. The same random state gives the same epoch."""

    def __init__(self, splits: Splits, lexicon: Lexicon, language: Language, emphasis: Emphasis = _EVEN) -> None:
        self._splits = splits
        self._lexicon = lexicon
        self._language = language
        self._emphasis = emphasis
        entries = [entry for entry in lexicon.entries if entry.language == language]
        self._meanings = [entry.meaning for entry in entries]
        self._heard = [entry for entry in entries if entry.severity == "coded"]
        # A statement of risk with its words swapped would no longer be one.
        self._coded = {entry.term for entry in self._heard if entry.area not in RISK_AREAS}
        self._real: defaultdict[str, defaultdict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
        for example in splits.real:
            harmful = _harm(example.harmful, example.source, example.label)
            self._real[example.term or example.candidate.term][example.label].append(replace(example, harmful=harmful))
        self._everyday = [example for example in splits.written if example.label == LITERAL and example.term]
        self._ambiguous = list({example.term: example for example in self._everyday}.values())
        self._everyday_terms = sorted({e.candidate.term for e in splits.written if e.label == LITERAL})
        self._homophones = Homophones(example.candidate.after for example in splits.written)
        sentences = list(filter(None, map(as_sentence, splits.written)))
        self._at_risk = [example for example in sentences if is_risk(example.stances)]
        self._safe = [example for example in sentences if not is_risk(example.stances)]

    def draw(self, rng: random.Random) -> list[Example]:
        splits = self._splits
        written = [example for example in splits.written if rng.random() < self._emphasis.written_share]
        drawn = [self._varied(example, rng) for example in (*written, *self._real_posts(rng))]
        posts = []
        for share, has_harm in ((_HARM_SHARE, True), (_PLAIN_SHARE, False)):
            pool = [post for post in splits.unlabelled if (post.harmful is not None) == has_harm]
            posts += rng.sample(pool, min(len(pool), int(share * len(drawn))))
        drawn += filter(None, (self._from_unlabelled(post, rng) for post in posts))
        if self._everyday:
            drawn += (self._out_of_place(rng) for _ in range(int(_OUT_OF_PLACE_SHARE * len(drawn))))
        drawn += splits.own * _OWN_REPEATS
        return [*(in_either_view(example, rng) for example in drawn), *self._about_risk(rng)]

    def _real_posts(self, rng: random.Random) -> Iterator[Example]:
        for by_label in self._real.values():
            most = _MOST_PER_SENSE if len(by_label) > 1 else _MOST_OF_ONE_SENSE
            for examples in by_label.values():
                yield from rng.sample(examples, min(most, len(examples)))

    def _about_risk(self, rng: random.Random) -> Iterator[Example]:
        labelled, posts = self._splits.risk, self._splits.unlabelled
        yield from [e for e in labelled if e.candidate.asks_risk] * (self._emphasis.risk_repeats - 1)
        yield from labelled + self._at_risk
        yield from rng.sample(self._safe, min(len(self._safe), int(_SAFE_BY_TERM_SHARE * len(labelled))))
        for post in rng.sample(posts, min(len(posts), int(_SAFE_BY_CHANCE_SHARE * len(labelled)))):
            yield replace(any_sentence(post.text, rng), stances=NO_RISK)

    def _varied(self, example: Example, rng: random.Random) -> Example:
        term = example.candidate.term
        if example.term not in self._coded or example.candidate.typed_as:
            return example
        if example.euphemistic and self._everyday_terms and rng.random() < _RENAMED:
            # Tomorrow's code is some other everyday word in the same place, so the place must be enough.
            return example.changed(term=rng.choice(self._everyday_terms))
        if self._language == "zh" and len(term) > 1 and rng.random() < _CLOAKED:
            return example.changed(typed_as=self._homophones.cloaked(term, rng))
        return example

    def _out_of_place(self, rng: random.Random) -> Example:
        """An ambiguous term in an innocent sentence about something else. The term alone must not be enough."""
        frame, donor = rng.choice(self._everyday).candidate, rng.choice(self._ambiguous).candidate
        return Example(replace(frame, term=donor.term, meanings=donor.meanings, typed_as=""), LITERAL)

    def _from_unlabelled(self, post: PublicPost, rng: random.Random) -> Example | None:
        """A term of the post, to learn its harm by; or else any word, as an everyday use."""
        if matches := self._lexicon.matcher.find(post.text):
            match = rng.choice(matches)
            harmful = _harm(post.harmful, post.source, match.entries[0].category)
            span = LabelledSpan(post.text, match.start, match.end, UNSURE, harmful=harmful)
            return None if harmful is None else example_of(span, match)
        if not (spans := word_spans(post.text, self._language)):
            return None
        question = Question(post.text, *rng.choice(spans), (rng.choice(self._meanings),))
        if self._language == "zh" and self._heard and rng.random() < _HEARD_BY_CHANCE:
            entry, typed = rng.choice(self._heard), post.text[question.start : question.end]
            question = question._replace(restored=entry.term, typed_as=typed, meanings=(entry.meaning,))
        return Example(question.in_sentence(), LITERAL, harmful=post.harmful, window=question.in_window())


def in_either_view(example: Example, rng: random.Random) -> Example:
    """The model is asked both ways. A label of harm is about the whole post, so it is mostly learnt with more of it."""
    chance = _WITH_NEIGHBOURS * (1 if example.harmful is None else 1.5)
    wider = example.window if example.window and rng.random() < chance else example.candidate
    return replace(example, candidate=wider, window=None)


def any_sentence(text: str, rng: random.Random) -> Example:
    place = rng.randrange(len(text))
    return sentence_example(LabelledSpan(text, *sentence_bounds(text, place, place + 1), UNSURE))


def word_spans(text: str, language: Language) -> list[tuple[int, int]]:
    word = _WORD[language]
    if language == "en":
        return [found.span() for found in word.finditer(text)]
    return [(start, end) for piece, start, end in rjieba.tokenize(text) if word.fullmatch(piece)]


def _harm(harmful: bool | None, source: str, category: str) -> bool | None:
    return None if harmful is False and source in _SEXISM_ONLY and category in _OTHER_TARGETS else harmful
