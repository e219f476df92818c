"""Which sentences the model is asked about for risk, though they may hold no term.

The screen adds up the weights of short runs of words or characters. No weight is negative, so nothing that stands
beside a statement can talk its score down.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Self

import orjson
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

from jointedi_core.lexicon.match import PERSON_AT_RISK, Match
from jointedi_core.text.folding import Folded, Folding
from jointedi_core.text.sentences import Limits, in_own_script, sentence_bounds
from jointedi_core.text.sheet import Sheet, spaced

SCREEN_FILE = "risk-screen.json"
# Weights are scaled so that a sentence passes with this sum.
PASSING = 1.0
# A run that weighs less is never the reason for a pass, and no sentence is looked for round it.
_TELLING = 0.1
# Only its heaviest runs count, or any long sentence would add up to a pass.
_MOST_RUNS = 4
# A short statement is lost in a long run-on. So a long sentence is also read close up, by its clause alone.
_ENGLISH = (Limits(), Limits(longest_whole=70, reach=26, enough=0))
_CHINESE = (Limits(longest_whole=90, reach=36), Limits(longest_whole=54, reach=36, enough=0))


class RiskScreen:
    """Threads may share one. It heeds no language check, lexicon or policy, so none of them can hide a person."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        """An English run is folded words with a space between them; any other is folded characters."""
        english, others = ([run for run in weights if run.isascii() == is_english] for is_english in (True, False))
        self._english_search = BytesAhoCorasick(list(map(spaced, english)))
        self._other_search = AhoCorasick(others)
        self._weights = [weights[run] for run in english + others]
        self._first_other = len(english)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(orjson.loads((folder / SCREEN_FILE).read_bytes()))

    @staticmethod
    @cache
    def packaged() -> "RiskScreen":
        return RiskScreen.load(Path(__file__).parent / "models" / "bundled")

    def passed(self, folding: Folding) -> dict[int, list[Match]]:
        """By the key of each text that has any such sentence. The likeliest first."""
        return {
            key: [Match(start, end, (PERSON_AT_RISK,)) for _, start, end in sorted(scored, reverse=True)]
            for key, scored in self.scored(folding, PASSING).items()
        }

    def scored(self, folding: Folding, least: float) -> dict[int, list[tuple[float, int, int]]]:
        """By the key of a text, the score and the span, as typed, of each sentence that reaches `least`."""
        sheet, weights = folding.sheet, self._weights
        runs = sheet.find_words(self._english_search)
        if not sheet.joined.isascii():
            others = Sheet({key: text for key, text in sheet.texts.items() if not text.isascii()})
            for key, own in others.find(self._other_search, self._first_other).items():
                runs[key] = runs[key] + own if key in runs else own
        scored = {}
        for key, own in runs.items():
            total = 0.0
            for run, _, _ in own:
                total += weights[run]
            # No sentence scores more than its whole text. The plain total is a looser bound, but quicker.
            if total >= least and self._score([run for run, _, _ in own]) >= least:
                folded = folding[key]
                hits = sorted([(*folded.typed_span(start, end), run) for run, start, end in own])
                if sentences := self._sentences(folded, hits, least):
                    scored[key] = sentences
        return scored

    def _score(self, runs: Iterable[int]) -> float:
        return sum(sorted(map(self._weights.__getitem__, set(runs)), reverse=True)[:_MOST_RUNS])

    def _sentences(
        self, folded: Folded, hits: list[tuple[int, int, int]], least: float
    ) -> list[tuple[float, int, int]]:
        """`hits` are the span and the number of each run, in order. A sentence is sought round each, heaviest first."""
        weights = self._weights
        sentences, covered = [], bytearray(len(folded.typed))
        for start, end, run in sorted(hits, key=lambda hit: -weights[hit[2]]):
            if weights[run] < _TELLING * least:
                break
            if covered[start] and covered[end - 1]:
                continue
            all_limits = _ENGLISH if run < self._first_other else _CHINESE
            typed = folded.typed
            views = {in_own_script(typed, start, end, sentence_bounds(typed, start, end, each)) for each in all_limits}
            for left, right in views:
                covered[left:right] = b"\1" * (right - left)
                inside = hits[bisect_left(hits, (left,)) : bisect_left(hits, (right,))]
                if (score := self._score([run for _, _, run in inside])) >= least:
                    sentences.append((score, left, right))
        return sentences
