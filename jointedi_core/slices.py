"""Asking a model a little at a time. It answers its callers in turn, so the others wait for one slice and no more."""

from collections.abc import Callable, Sequence

from jointedi_core.scorer import Candidate, Judgement, Scorer


def in_slices(
    score: Callable[[Sequence[Candidate]], list[Judgement]], candidates: Sequence[Candidate], size: int
) -> list[Judgement]:
    slices = (candidates[start : start + size] for start in range(0, len(candidates), size))
    return [judgement for some in slices for judgement in score(some)]


class SlicedScorer:
    """A Scorer that gives another at most `size` candidates at once."""

    def __init__(self, scorer: Scorer, size: int, before_each: Callable[[], None] = lambda: None) -> None:
        """`before_each` may end the work by raising a JointEDIError."""
        self._scorer = scorer
        self._size = size
        self._before_each = before_each

    @property
    def version(self) -> str:
        return self._scorer.version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return in_slices(self._score_slice, candidates, self._size)

    def _score_slice(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        self._before_each()
        return self._scorer.score(candidates)
