"""Training on the paper's benchmark: for each language, several full-size encoders of the compact model's kind."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from jointedi_core.categories import LANGUAGES, PAPER_LABELS, Language
from jointedi_core.models.compact.backbone import pruned_backbone
from jointedi_core.models.compact.encoding import TokenEncoder, spelt_out
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.torch_runner import TorchRunner
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.pretrained import public_names
from jointedi_training.datasets.bme import bme_credit, bme_examples
from jointedi_training.datasets.example import Example
from jointedi_training.evaluation.judged import in_context
from jointedi_training.evaluation.metrics import scores
from jointedi_training.evaluation.section import LANGUAGE_NAMES
from jointedi_training.loop import fit, side_by_side
from jointedi_training.progress import saying_as
from jointedi_training.recipe import Recipe

_SMOOTHING = 0.05


class MemberLearner:
    """The network's first output is the everyday sense, and the others are the paper's categories."""

    def __init__(self, network: CompactNetwork, encoder: TokenEncoder, recipe: Recipe, dev: Sequence[Example]) -> None:
        self.network = network
        self._use = cache(encoder.use)
        self._recipe = recipe
        self._dev = dev

    def length(self, example: Example) -> int:
        return len(self._use(example.candidate).ids)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        logits = self.network([self._use(example.candidate) for example in batch])
        labels = torch.tensor([PAPER_LABELS.index(example.label) for example in batch], device=logits.device)
        everyday_or_coded = torch.stack([logits[:, 0], logits[:, 1:].logsumexp(dim=1)], dim=1)
        summed = partial(cross_entropy, reduction="sum", label_smoothing=_SMOOTHING)
        return self._recipe.loss_weights.combine(
            lambda: summed(logits, labels),
            lambda: summed(everyday_or_coded, (labels > 0).long()),
            lambda: summed(logits[:, 1:], labels - 1, ignore_index=-1),
        ) / len(batch)

    def dev_score(self) -> float:
        logits = TorchRunner(self.network)([self._use(example.candidate) for example in self._dev])
        return scores([example.label for example in self._dev], [PAPER_LABELS[row.argmax()] for row in logits]).f1


def train_ensemble(data: Path, out: Path, checkpoints: Path, recipe: Recipe, device: torch.device) -> None:
    """On BME's train split alone, as the paper did."""
    side_by_side(partial(_train_members, data, out, checkpoints, recipe, device), LANGUAGES)
    Manifest(
        format_version=2,
        architecture="ensemble",
        parent=public_names(recipe.backbone),
        window=recipe.window,
        overflow_proof=True,
        training_data=[bme_credit(len(bme_examples(data, LANGUAGES, "train")))],
        training_settings=recipe.for_manifest(),
    ).write(out)


def _train_members(
    data: Path, out: Path, checkpoints: Path, recipe: Recipe, device: torch.device, language: Language
) -> None:
    train, dev = (bme_examples(data, (language,), split) for split in ("train", "dev"))
    texts = [spelt_out(in_context(example.candidate)) for example in train]
    for member in range(recipe.members):
        own = replace(recipe, seed=recipe.seed * recipe.members + member)
        torch.manual_seed(own.seed)
        network, encoder = pruned_backbone(
            own.backbone_for(language), language, texts, len(PAPER_LABELS), own.window, device, own.layers
        )
        network.encoder.embeddings.word_embeddings.requires_grad_(False)
        say = saying_as(f"{LANGUAGE_NAMES[language]}, encoder {member + 1} of {recipe.members}")
        fit(MemberLearner(network, encoder, own, dev), lambda _: train, own, checkpoints / f"{language}-{member}", say)
        export_model(network, encoder, out, language, member)
