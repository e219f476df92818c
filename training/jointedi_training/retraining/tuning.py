"""A short training on verdicts, held close to the model in service by replaying what that would answer."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from jointedi_core.categories import LABELS, LANGUAGES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.encoding import CandidateEncoder
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import DataCredit, Manifest
from jointedi_core.scorer import Standard
from jointedi_training.compact.export import export_model
from jointedi_training.datasets.corpus import held_out_terms, written_examples
from jointedi_training.datasets.example import Example
from jointedi_training.loop import Say, fit
from jointedi_training.recipe import Recipe

_REPLAYED: dict[Standard, int] = {"stream": 1300, "benchmark": 700}
# Sentences with the verdicts' own terms, whose other sense is what is likeliest to be forgotten.
_REPLAYED_NEIGHBOURS = 300
# Few verdicts are repeated until there are about this many.
_VERDICT_ROWS = 600
_MOST_REPEATS = 8
_SMOOTHING = 0.02
_VERDICTS = "moderators' verdicts"


def draw_replay(verdicts: Sequence[Example]) -> list[Example]:
    rng, terms = random.Random(0), {example.term for example in verdicts}
    replay: dict[Example, None] = {}
    for standard, count in _REPLAYED.items():
        written = [e for language in LANGUAGES for e in written_examples(standard, language, Lexicon.packaged())]
        neighbours = [example for example in written if example.term in terms]
        others = [example for example in written if example.term not in held_out_terms()]
        replay |= dict.fromkeys(rng.sample(neighbours, min(len(neighbours), _REPLAYED_NEIGHBOURS)))
        replay |= dict.fromkeys(rng.sample(others, count))
    return list(replay)


class _Learner:
    def __init__(
        self, network: CompactNetwork, encoder: CandidateEncoder, targets: dict[Example, torch.Tensor]
    ) -> None:
        self.network = network
        self._encoded = {example: encoder.encode(example.candidate) for example in targets}
        self._targets = targets

    def length(self, example: Example) -> int:
        return len(self._encoded[example].ids)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        logits = self.network([self._encoded[example] for example in batch])
        return cross_entropy(logits, torch.stack([self._targets[example] for example in batch]).to(logits.device))

    def dev_score(self) -> None:
        """The gate is the judge."""


def tune(
    parent: Path, verdicts: Sequence[Example], replay: Sequence[Example], out: Path, device: torch.device, say: Say
) -> None:
    """Writes a model folder that keeps its parent's calibration and thresholds."""
    manifest = Manifest.read(parent)
    recipe = Recipe(manifest.version, manifest.window, epochs=1, batch_size=24, learning_rate=4e-5, warmup=0.1)
    say(f"Asking {manifest.version} about {len(replay):,} sentences to replay")
    answers = torch.from_numpy(load_scorer(parent).logits([example.candidate for example in replay])).softmax(dim=1)
    stated = torch.eye(len(LABELS)) * (1 - _SMOOTHING) + _SMOOTHING / len(LABELS)
    targets = dict(zip(replay, answers, strict=True)) | {e: stated[LABELS.index(e.label)] for e in verdicts}

    network, encoder = CompactNetwork.load(parent, device), CandidateEncoder.load(parent, manifest.window)
    layers = network.encoder.encoder.layer
    # The lower half holds the language, which a few hundred verdicts have nothing to add to.
    for part in (network.encoder.embeddings, *layers[: len(layers) // 2]):
        part.requires_grad_(False)
    # With dropout, replay would move a model that already gives the replayed answers.
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    repeats = min(max(2, _VERDICT_ROWS // len(verdicts)), _MOST_REPEATS)
    rows = [*verdicts] * repeats + [*replay]
    fit(_Learner(network, encoder, targets), lambda _: rows, recipe, out.with_name("checkpoint"), say)

    export_model(network, encoder, out)
    credit = DataCredit(name=_VERDICTS, rows=len(verdicts), labelled_by="its reviewers", licence="the team's own")
    changes = {
        "parent": manifest.version,
        "scores": {},
        "training_data": [*(data for data in manifest.training_data if data.name != _VERDICTS), credit],
        "training_settings": recipe.for_manifest(),
    }
    manifest.model_copy(update=changes).write(out)
