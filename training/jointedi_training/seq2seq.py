"""Training the paper's model."""

from collections.abc import Sequence
from pathlib import Path

import torch

from jointedi_core.models.manifest import Manifest
from jointedi_core.models.pretrained import loading_backbone, public_names
from jointedi_core.models.seq2seq.network import Seq2SeqNetwork
from jointedi_core.models.seq2seq.prompt import detection_target, identification_target, joint_target
from jointedi_training.datasets.bme import bme_credit, bme_examples
from jointedi_training.datasets.example import Example
from jointedi_training.loop import fit
from jointedi_training.loss import LossWeights
from jointedi_training.recipe import Recipe


class Seq2SeqLearner:
    def __init__(self, network: Seq2SeqNetwork, recipe: Recipe, dev: Sequence[Example]) -> None:
        self.network = network
        self._recipe = recipe
        self._dev = sorted(dev, key=self.length)

    def length(self, example: Example) -> int:
        return len(self.network.prompts.source(example.candidate))

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        return self._loss(batch, self._recipe.loss_weights)

    def dev_score(self) -> float:
        """Minus the joint loss: one pass of the decoder, where F1 would take thirteen."""
        size = self._recipe.batch_size
        batches = [self._dev[start : start + size] for start in range(0, len(self._dev), size)]
        total = sum(self._loss(batch, LossWeights(1, 0, 0)).item() * len(batch) for batch in batches)
        return -total / len(self._dev)

    def _loss(self, batch: Sequence[Example], weights: LossWeights) -> torch.Tensor:
        network = self.network
        memory = network.read([network.prompts.source(example.candidate) for example in batch])
        labels = [example.label for example in batch]
        return weights.combine(
            lambda: network.target_loss(memory, list(map(joint_target, labels))),
            lambda: network.target_loss(memory, list(map(detection_target, labels))),
            lambda: network.target_loss(memory, list(map(identification_target, labels))),
        )


def train_seq2seq(data: Path, out: Path, checkpoint: Path, recipe: Recipe, device: torch.device) -> None:
    """On BME alone, as the paper did."""
    train = bme_examples(data, recipe.languages, "train")
    torch.manual_seed(recipe.seed)
    with loading_backbone(recipe.backbone):
        network = Seq2SeqNetwork(recipe.backbone, recipe.window, device)
    learner = Seq2SeqLearner(network, recipe, bme_examples(data, recipe.languages, "dev"))
    fit(learner, lambda _: train, recipe, checkpoint)
    network.save(out)
    Manifest(
        architecture="seq2seq",
        parent=public_names(recipe.backbone),
        window=recipe.window,
        training_data=[bme_credit(len(train))],
        training_settings=recipe.for_manifest(),
    ).write(out)
