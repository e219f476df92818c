"""One entry point for every architecture."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import torch

from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.manifest import Architecture
from jointedi_training.compact.train import train_compact
from jointedi_training.datasets.corpus import FINISHING
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.datasets.splits import gather, with_corrections
from jointedi_training.ensemble import train_ensemble
from jointedi_training.recipe import Recipe
from jointedi_training.seq2seq import train_seq2seq


def train_model(
    architecture: Architecture,
    recipe: Recipe,
    data: Path | None,
    own: Sequence[LabelledSpan],
    lexicon: Lexicon,
    out: Path,
    device: torch.device,
) -> None:
    """`out` appears whole or not at all. Until then, the work lies beside it."""
    out = out.resolve()
    checkpoints, unfinished = out.with_name(f"{out.name}.checkpoint"), out.with_name(f"{out.name}.unfinished")
    if architecture == "seq2seq" and data:
        train_seq2seq(data, unfinished, checkpoints / architecture, recipe, device)
    elif architecture == "ensemble" and data:
        train_ensemble(data, unfinished, checkpoints, recipe, device)
    else:
        splits = with_corrections(gather(data, lexicon, own), data, lexicon)
        splits = with_corrections(splits, data, lexicon, FINISHING)
        train_compact(splits, data, lexicon, unfinished, checkpoints, recipe, device)
    unfinished.replace(out)
    shutil.rmtree(checkpoints)
