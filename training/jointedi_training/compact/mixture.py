"""What the compact model is shown in an epoch. Each epoch is a fresh draw."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from jointedi_core.categories import LANGUAGES, LITERAL
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import meaning_of
from jointedi_core.text.patterns import HAN
from jointedi_core.text.sounds import sounds_of
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.splits import Splits

# The hundredth use of a word that is always a slur teaches nothing.
_MOST_OF_ONE_SENSE = 8
_MOST_PER_SENSE = 160
# The chance of each change, per example and epoch.
_WITHOUT_MEANING = 0.35
_WRONG_MEANING = 0.04
_CLOAKED = 0.12
_EVERYDAY_SHOWN = 0.12
_OWN_REPEATS = 2


class Mixture:
    def __init__(self, splits: Splits, lexicon: Lexicon) -> None:
        self._splits = splits
        self._entries = {
            language: [entry for entry in lexicon.entries if entry.language == language] for language in LANGUAGES
        }
        self._coded = {entry.term for entry in self._entries["zh"] if entry.severity == "coded"}
        self._bme_labels: defaultdict[str, set[str]] = defaultdict(set)
        for example in splits.bme:
            self._bme_labels[example.candidate.term.lower()].add(example.label)
        self._real: defaultdict[str, defaultdict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
        for example in splits.real:
            self._real[example.term][example.label].append(example)
        # Real posts seldom mean the garden weed, and BME often does.
        self._literal = [
            Example(replace(example.candidate, meaning=meaning_of(match.entries)), LITERAL)
            for example in splits.bme
            if example.label == LITERAL and example.candidate.language == "en"
            for match in lexicon.matcher.find(example.candidate.term)
            if match.entries[0].severity == "coded"
        ]
        self._homophones: defaultdict[object, list[str]] = defaultdict(list)
        for character in sorted({han for example in splits.written for han in HAN.findall(example.candidate.after)}):
            self._homophones[sounds_of(character)].append(character)

    def draw(self, rng: random.Random) -> list[Example]:
        splits = self._splits
        drawn = splits.bme + splits.written_like_bme + self._literal + splits.own * _OWN_REPEATS
        # BME's English is the hardest part, and a small one.
        drawn += [example for example in splits.bme if example.candidate.language == "en" and rng.random() < 0.5]
        for example in splits.written:
            unexplained = rng.random() < _WITHOUT_MEANING and self._bme_would_agree(example)
            drawn += [_without_meaning(example)] if unexplained else self._varied(example, rng)
        for example in self._real_posts(rng):
            drawn += self._varied(example, rng)
        # A term added tomorrow may be an everyday word too.
        drawn += [self._wrong_meaning(example, rng) for example in splits.everyday if rng.random() < _EVERYDAY_SHOWN]
        return drawn

    def _real_posts(self, rng: random.Random) -> Iterator[Example]:
        for by_label in self._real.values():
            most = _MOST_PER_SENSE if len(by_label) > 1 else _MOST_OF_ONE_SENSE
            for examples in by_label.values():
                yield from rng.sample(examples, min(most, len(examples)))

    def _varied(self, example: Example, rng: random.Random) -> Iterator[Example]:
        if example.euphemistic and rng.random() < _WRONG_MEANING:
            yield self._wrong_meaning(example, rng)
        cloakable = example.term in self._coded and len(example.candidate.term) > 1 and not example.candidate.typed_as
        yield self._cloaked(example, rng) if cloakable and rng.random() < _CLOAKED else example

    def _bme_would_agree(self, example: Example) -> bool:
        labels = self._bme_labels.get(example.candidate.term.lower())
        return labels is None or example.label in labels

    def _wrong_meaning(self, example: Example, rng: random.Random) -> Example:
        """A sense that the term does not have here is `none`. This is what makes the model read the meaning."""
        entry = rng.choice(self._entries[example.candidate.language])
        if entry.category == example.label:
            return example
        return replace(example, candidate=replace(example.candidate, meaning=entry.meaning), label=LITERAL)

    def _cloaked(self, example: Example, rng: random.Random) -> Example:
        term = example.candidate.term
        index = rng.randrange(len(term))
        stand_ins = self._homophones.get(sounds_of(term[index]), [])
        stand_in = rng.choice(stand_ins) if stand_ins and rng.random() < 0.5 else chr(rng.randrange(0x1F330, 0x1F4FF))
        typed_as = term[:index] + stand_in + term[index + 1 :]
        return replace(example, candidate=replace(example.candidate, typed_as=typed_as))


def _without_meaning(example: Example) -> Example:
    return replace(example, candidate=replace(example.candidate, meaning=""))
