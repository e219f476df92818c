"""Training the compact model."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from jointedi_core.categories import LABELS, LANGUAGES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.encoding import CandidateEncoder
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.onnx_scorer import OnnxScorer
from jointedi_core.models.compact.torch_scorer import TorchScorer
from jointedi_core.models.manifest import MANIFEST_FILE, Manifest
from jointedi_core.models.registry import BUNDLED_MODEL
from jointedi_core.text.characters import legible
from jointedi_training.calibration import calibrate
from jointedi_training.compact.backbone import pruned_backbone
from jointedi_training.compact.export import export_model
from jointedi_training.compact.mixture import Mixture
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.jsonl import read_pool
from jointedi_training.datasets.splits import Splits
from jointedi_training.evaluation.metrics import scores
from jointedi_training.loop import console, fit
from jointedi_training.pretrained import loading_backbone, public_name
from jointedi_training.recipe import Recipe

_SMOOTHING = 0.02


class CompactLearner:
    def __init__(
        self, network: CompactNetwork, encoder: CandidateEncoder, recipe: Recipe, dev: Sequence[Example]
    ) -> None:
        self.network = network
        self.scorer = TorchScorer(network, encoder, Manifest(architecture="compact", parent="", window=recipe.window))
        self._encoder = encoder
        self._weights = recipe.loss_weights
        self._dev = dev

    def length(self, example: Example) -> int:
        return len(self._encoder.encode(example.candidate).ids)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        """All three parts come from one set of logits."""
        logits = self.network([self._encoder.encode(example.candidate) for example in batch])
        labels = torch.tensor([LABELS.index(example.label) for example in batch], device=logits.device)
        either = torch.stack([logits[:, 0], logits[:, 1:].logsumexp(dim=1)], dim=1)
        return self._weights.combine(
            lambda: cross_entropy(logits, labels, label_smoothing=_SMOOTHING),
            lambda: cross_entropy(either, (labels > 0).long(), label_smoothing=_SMOOTHING),
            # An everyday use has no category to name.
            lambda: cross_entropy(logits[:, 1:], labels - 1, ignore_index=-1, reduction="sum") / len(batch),
        )

    def dev_score(self) -> float:
        verdicts = self.scorer.score([example.candidate for example in self._dev])
        return scores([example.label for example in self._dev], [verdict.label for verdict in verdicts]).f1


def train_compact(
    splits: Splits,
    lexicon: Lexicon,
    data: Path | None,
    out: Path,
    checkpoint: Path,
    recipe: Recipe,
    device: torch.device,
) -> None:
    torch.manual_seed(recipe.seed)
    folder = BUNDLED_MODEL if recipe.backbone == "bundled" else Path(recipe.backbone)
    inherited = Manifest.read(folder) if (folder / MANIFEST_FILE).is_file() else None
    if inherited:
        with loading_backbone(recipe.backbone):
            network, encoder = CompactNetwork.load(folder, device), CandidateEncoder.load(folder, recipe.window)
        parent, credits = inherited.version, inherited.training_data
    else:
        network, tokenizer = pruned_backbone(recipe.backbone, _vocabulary_texts(splits, lexicon, data), device)
        encoder = CandidateEncoder(tokenizer, recipe.window)
        parent, credits = public_name(recipe.backbone), []
    # Frozen, a word that training never saw still lies near its synonyms.
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    learner = CompactLearner(network, encoder, recipe, splits.dev)
    fit(learner, Mixture(splits, lexicon).draw, recipe, checkpoint)

    export_model(network, encoder, out)
    manifest = Manifest(
        architecture="compact",
        parent=parent,
        window=recipe.window,
        training_data=list({credit.name: credit for credit in credits + splits.credits()}.values()),
        training_settings=recipe.for_manifest(),
    )
    exported = OnnxScorer(out, manifest)
    if inherited and data is None:
        # The dev rows are then mostly written sentences that the parent knows, and would set thresholds too low.
        manifest.calibration = inherited.calibration
    else:
        console.log("Calibrating the int8 model on dev data")
        calibrate(exported, splits.dev, splits.ordinary)
    learner.scorer.manifest = manifest
    candidates = [example.candidate for example in splits.dev]
    pairs = zip(exported.score(candidates), learner.scorer.score(candidates), strict=True)
    manifest.scores["int8_agrees_with_fp32"] = round(sum(a.label == b.label for a, b in pairs) / len(candidates), 4)
    manifest.write(out)


def _vocabulary_texts(splits: Splits, lexicon: Lexicon, data: Path | None) -> Iterator[str]:
    pools = [read_pool(data, language).values() for language in LANGUAGES] if data else []
    trained = chain(splits.bme, splits.written_like_bme, splits.written, splits.own)
    contexts = (f"{e.candidate.before}{e.candidate.term}{e.candidate.after}" for e in trained)
    entries = (f"{entry.term} {entry.meaning}" for entry in lexicon.entries)
    return map(legible, chain(*pools, contexts, entries))
