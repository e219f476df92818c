"""Putting parts of other posts round an example, which must not change the answer."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from jointedi_core.categories import LITERAL, Language
from jointedi_core.context import Question
from jointedi_core.text.patterns import HAN_RANGE
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.risk import NO_RISK
from jointedi_training.datasets.sources import EVERYDAY_CHINESE_SOURCES, ORDINARY_SOURCES
from jointedi_training.datasets.splits import Splits

PIECE = re.compile(rf"\s*(?:[{HAN_RANGE}]{{1,2}}|[^\s{HAN_RANGE}]+)")
_JOINERS = {"en": (" ", " ", " ", ", ", ", ", " and ", ". "), "zh": ("", "", " ", " ", ",", ",", "。")}
_PIECES_A_SIDE = (2, 12)
_ENDINGS = " .。"
_MOST_FILLERS = 20_000
Draw = Callable[[random.Random], list[Example]]


def pieces_kept(text: str, share_dropped: float, rng: random.Random) -> Iterator[str]:
    return (piece for piece in PIECE.findall(text) if rng.random() > share_dropped)


def padded_draws(draw: Draw, splits: Splits, language: Language, share: float) -> Draw:
    """As `draw`, with that share of each epoch padded afresh."""
    padding = _Padding(splits, language, share)
    return lambda rng: padding.applied(draw(rng), rng)


class _Padding:
    """Sentences are cut at their punctuation, so this is mostly for posts that have only commas, or none."""

    def __init__(self, splits: Splits, language: Language, share: float) -> None:
        self._joiners = _JOINERS[language]
        self._share = share
        ordinary = [p.text for p in splits.unlabelled if p.source in (*ORDINARY_SOURCES, *EVERYDAY_CHINESE_SOURCES)]
        innocent = [e.candidate for e in splits.written if e.label == LITERAL and e.stances == NO_RISK]
        texts = ordinary[:: 1 + len(ordinary) // _MOST_FILLERS] + [max(e.before, e.after, key=len) for e in innocent]
        tidied = (Question(text, 0, len(text), asks_risk=True).in_sentence().term for text in texts)
        self._fillers = [pieces for text in tidied if len(pieces := PIECE.findall(text)) > _PIECES_A_SIDE[0]]

    def applied(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        return [self._padded(each, rng) if self._fillers and rng.random() < self._share else each for each in examples]

    def _padded(self, example: Example, rng: random.Random) -> Example:
        candidate, sides = example.candidate, rng.choice(("left", "right", "both"))
        left = right = ""
        if sides != "right":
            pieces = rng.choice(self._fillers)[-rng.randint(*_PIECES_A_SIDE) :]
            left = "".join(pieces).strip(_ENDINGS) + rng.choice(self._joiners)
        if sides != "left":
            pieces = rng.choice(self._fillers)[: rng.randint(*_PIECES_A_SIDE)]
            right = rng.choice(self._joiners) + "".join(pieces).strip()
        if candidate.asks_risk:
            padded = replace(candidate, term=left + candidate.term.rstrip(_ENDINGS) + right)
        else:
            padded = replace(candidate, before=left + candidate.before, after=candidate.after.rstrip(_ENDINGS) + right)
        return replace(example, candidate=padded, unpadded=candidate)
