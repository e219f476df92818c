"""What one encoder of the compact model is asked to get right: in training, distilling and retraining alike."""

from collections.abc import Container, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, huber_loss

from jointedi_core.categories import CATEGORIES
from jointedi_core.intents import STANCES
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import TokenEncoder
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.scorer import CompactScorer, LanguageModel
from jointedi_core.models.compact.torch_runner import TorchRunner
from jointedi_core.models.manifest import Manifest
from jointedi_training.compact.teachers import Teacher
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.evaluation.judged import macro_f1
from jointedi_training.recipe import Recipe

# How sure a label is taken to be.
_SURE = 0.99
# The least share that a trusted label has in its target.
_TRUSTED_SHARE = 0.85
# Beside the paper's three parts, whose weights add up to 1.
_STANCE_WEIGHT = 0.5
# Cross-entropy hardly minds a sure answer growing less sure, so a teacher's logits are also followed directly.
_LOGITS_WEIGHT = 0.04
# More examples than an epoch has.
_REMEMBERED = 250_000
# People labelled posts as offensive or sexist, which is an attack, or as neither, which may be anything else.
_STANCES_BY_HARM = {True: frozenset({"attack"}), False: frozenset(STANCES) - {"attack"}, None: frozenset[str]()}


class _Answers(NamedTuple):
    """Logits about a batch."""

    # A row for each use, and a column for each of the batch's meanings.
    senses: torch.Tensor
    coded: torch.Tensor
    # Of the uses, and then of the meanings.
    categories: torch.Tensor
    stances: torch.Tensor

    @classmethod
    def of(cls, uses: torch.Tensor, meanings: torch.Tensor) -> "_Answers":
        categories = torch.cat([uses, meanings])[:, outputs.CATEGORY]
        return cls(outputs.sense_log_odds(uses, meanings), uses[:, outputs.CODED], categories, uses[:, outputs.STANCE])


class CompactLearner:
    """Each target is the teachers' mean answer, moved `recipe.label_share` of the way to the label if there is one.

    With no teacher the target is the label, and a part that has no label costs nothing.
    """

    def __init__(
        self,
        network: CompactNetwork,
        encoder: TokenEncoder,
        recipe: Recipe,
        category_of: Mapping[str, str],
        dev: Sequence[Example] = (),
        teachers: Sequence[Teacher] = (),
        reader_of_meanings: Teacher | None = None,
    ) -> None:
        """`category_of` has each meaning's, where known. With `reader_of_meanings`, the network reads only uses."""
        self.network = network
        self._encoder = encoder
        self._use, self._meaning = lru_cache(_REMEMBERED)(encoder.use), cache(encoder.meaning)
        self._recipe = recipe
        self._category_of = category_of
        self._dev = dev
        self._teachers = teachers
        self._reader_of_meanings = reader_of_meanings
        self._label_share = recipe.label_share if teachers else 1.0

    def length(self, example: Example) -> int:
        return len(self._use(example.candidate).ids)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        # A network cannot run on nothing.
        meanings = list(dict.fromkeys(meaning for example in batch for meaning in example.candidate.meanings)) or [""]
        uses = self.network([self._use(example.candidate) for example in batch]).cpu()
        if self._reader_of_meanings:
            meant = torch.from_numpy(self._reader_of_meanings.meanings(meanings))
        else:
            meant = self.network(list(map(self._meaning, meanings))).cpu()
        with torch.autocast("cpu", enabled=False):
            return self._loss(batch, meanings, _Answers.of(uses, meant)) / len(batch)

    def dev_score(self) -> float | None:
        """Whether a term is coded, with no meaning where the network reads none."""
        if not self._dev:
            return None
        model = LanguageModel(self._encoder, TorchRunner(self.network))
        manifest = Manifest(architecture="compact", parent="", window=self._recipe.window)
        dev = [example.without_meanings() for example in self._dev] if self._reader_of_meanings else self._dev
        return macro_f1(CompactScorer(lambda _: model, manifest, {}), dev)

    def _loss(self, batch: Sequence[Example], meanings: list[str], said: _Answers) -> torch.Tensor:
        taught = self._taught(batch, meanings)
        # With no teacher, the network's own answer is the target wherever no label says more, and so pulls nowhere.
        prior = taught or _Answers(*(part.detach() for part in said))
        own = _own_meanings(batch, meanings)
        shares = torch.tensor([max(self._label_share, _TRUSTED_SHARE * example.trusted) for example in batch])
        about_term = torch.tensor([not example.candidate.asks_risk for example in batch])
        is_labelled = torch.tensor([example.label != UNSURE for example in batch])

        truth, known = self._sense_labels(batch, meanings, own)
        # A use's own meanings each count as much as all the batch's others.
        sense_weights = torch.from_numpy(own + 1 / len(meanings)).float() * about_term[:, None]
        coded = torch.tensor([example.euphemistic and not example.plain for example in batch])
        named = [*(example.label for example in batch), *(self._category_of.get(each, "") for each in meanings)]
        categories = _narrowed(prior.categories, [{name} for name in named], CATEGORIES, self._label_share)
        loss = self._recipe.loss_weights.combine(
            lambda: _yes_or_no(said.senses, prior.senses, truth, shares[:, None] * known, sense_weights),
            lambda: _yes_or_no(said.coded, prior.coded, coded, shares * is_labelled, about_term.float()),
            lambda: cross_entropy(said.categories, categories, reduction="sum"),
        )
        stances = _narrowed(prior.stances, list(map(_allowed_stances, batch)), STANCES, shares[:, None])
        loss = loss + _STANCE_WEIGHT * cross_entropy(said.stances, stances, reduction="sum")
        if taught:
            # Where a label alone decides, the teachers' logits would pull against it.
            follows = 1 - shares * torch.tensor([bool(e.stances) or e.label != UNSURE for e in batch])
            loss = loss + _LOGITS_WEIGHT * (follows * _distance(said, taught, sense_weights)).sum()
        return loss

    def _taught(self, batch: Sequence[Example], meanings: list[str]) -> _Answers | None:
        asked = [example.unpadded or example.candidate for example in batch]
        each = [
            _Answers.of(torch.from_numpy(teacher.uses(asked)), torch.from_numpy(teacher.meanings(meanings)))
            for teacher in self._teachers
        ]
        return _Answers(*(torch.stack(parts).mean(dim=0) for parts in zip(*each, strict=True))) if each else None

    def _sense_labels(
        self, batch: Sequence[Example], meanings: list[str], own: NDArray[np.bool_]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The truth, and where it is known. Meanings of other categories are wrong answers for free."""
        categories = np.array([self._category_of.get(meaning, "") for meaning in meanings], str)
        labels = np.array([[example.label] for example in batch])
        known = (own | ((categories != "") & (categories != labels))) & (labels != UNSURE)
        truth = np.zeros(known.shape, bool)
        for row, example in enumerate(batch):
            if example.euphemistic and example.candidate.meanings:
                truth[row, meanings.index(example.candidate.meanings[example.sense])] = True
        return torch.from_numpy(truth), torch.from_numpy(known)


def _yes_or_no(
    said: torch.Tensor, prior: torch.Tensor, truth: torch.Tensor, label_shares: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    target = prior.sigmoid().lerp(torch.where(truth, _SURE, 1 - _SURE), label_shares)
    return binary_cross_entropy_with_logits(said, target, weights, reduction="sum")


def _narrowed(
    prior: torch.Tensor, allowed: Sequence[Container[str]], names: Sequence[str], label_shares: torch.Tensor | float
) -> torch.Tensor:
    """The prior's shares, moved to the names that each row allows. A row that allows none is silent."""
    mask = torch.tensor([[name in own for name in names] for own in allowed])
    mask |= ~mask.any(dim=1, keepdim=True)
    labelled = prior.masked_fill(~mask, -1e4).softmax(dim=1)
    return prior.softmax(dim=1).lerp(labelled, label_shares * _SURE)


def _allowed_stances(example: Example) -> frozenset[str]:
    """Where people's label of harm and our label of intent disagree, people are right."""
    by_harm = _STANCES_BY_HARM[example.harmful]
    return (example.stances & by_harm) or by_harm or example.stances


def _distance(said: _Answers, taught: _Answers, sense_weights: torch.Tensor) -> torch.Tensor:
    """For each use."""

    def apart(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
        return huber_loss(one, other, reduction="none", delta=2)

    senses = (apart(said.senses, taught.senses) * sense_weights).sum(dim=1)
    stances = apart(said.stances.log_softmax(dim=1), taught.stances.log_softmax(dim=1)).mean(dim=1)
    return senses + apart(said.coded, taught.coded) / 2 + stances


def _own_meanings(batch: Sequence[Example], meanings: Sequence[str]) -> NDArray[np.bool_]:
    """Which of `meanings` each example was asked about."""
    column_of = {meaning: column for column, meaning in enumerate(meanings)}
    own = np.zeros((len(batch), len(meanings)), bool)
    for row, example in enumerate(batch):
        for meaning in example.candidate.meanings:
            own[row, column_of[meaning]] = True
    return own
