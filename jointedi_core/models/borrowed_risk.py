"""A model that cannot judge a sentence for risk leaves that to one that can, so that choosing it hides no one."""

from collections.abc import Sequence
from dataclasses import replace

from jointedi_core.models.local import LocalScorer
from jointedi_core.scorer import Candidate, Judgement


class WithBorrowedRisk(LocalScorer):
    def __init__(self, model: LocalScorer, lender: LocalScorer) -> None:
        super().__init__(model.manifest)
        self._model = model
        self._lender = lender

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        own = iter(self._model.score([candidate for candidate in candidates if not candidate.asks_risk]))
        borrowed = iter(self._lender.score([candidate for candidate in candidates if candidate.asks_risk]))
        return [
            replace(next(borrowed), model_version=self.version) if candidate.asks_risk else next(own)
            for candidate in candidates
        ]
