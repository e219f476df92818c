"""The training loop of every architecture: seeded, resumable, in mixed precision."""

import hashlib
import math
import random
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Protocol

import orjson
import torch
from loky import cpu_count
from rich.progress import track

from jointedi_core.categories import LANGUAGES
from jointedi_core.errors import JointEDIError
from jointedi_core.models.torch_support import mixed_precision
from jointedi_core.whole_files import replacing
from jointedi_training.datasets.example import Example
from jointedi_training.progress import Say, console
from jointedi_training.recipe import Recipe

# Examples are sorted by length within this many batches: little padding, yet batches differ each epoch.
_BATCHES_SORTED_TOGETHER = 40
_AVERAGE_EVERY = 10


class Learner(Protocol):
    """What `fit` needs of a model: its network, an example's length for batching, a loss, and a dev score."""

    @property
    def network(self) -> torch.nn.Module: ...

    def length(self, example: Example) -> int: ...

    def loss(self, batch: Sequence[Example]) -> torch.Tensor: ...

    def dev_score(self) -> float | None:
        """Higher is better."""


@dataclass
class _Standing:
    epochs_done: int = 0
    best_score: float = -math.inf
    best_epoch: int = 0
    # The best epoch's weights, or the running average of the last steps'.
    kept: dict[str, torch.Tensor] | None = None
    steps_averaged: int = 0


def side_by_side(train: Callable[..., object], *arguments: Iterable[Any]) -> None:
    """As `map`, in a process for each language. With half of the cores each, they finish sooner than in turn."""
    threads = max(1, min(torch.get_num_threads(), cpu_count()) // len(LANGUAGES))
    with ProcessPoolExecutor(len(LANGUAGES), get_context("spawn"), torch.set_num_threads, (threads,)) as pool:
        list(pool.map(train, *arguments))


def fit(
    learner: Learner,
    draw_epoch: Callable[[random.Random], list[Example]],
    recipe: Recipe,
    checkpoint: Path,
    say: Say = console.log,
) -> None:
    """Leaves the final weights in the network. Saves `checkpoint` each epoch, and resumes only the same run."""
    network = learner.network
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)
    run = f"{recipe!r} {_fingerprint(draw_epoch(random.Random(f'{recipe.seed}/0')))}"
    standing = _resume(checkpoint, run, network, optimizer) if checkpoint.exists() else _Standing()
    autocast = mixed_precision(next(network.parameters()).device)

    for epoch in range(standing.epochs_done, recipe.epochs):
        if recipe.patience and epoch - standing.best_epoch >= recipe.patience:
            break
        # Seeded by epoch, so that a resumed run draws what an unbroken one would have.
        rng = random.Random(f"{recipe.seed}/{epoch}")
        torch.manual_seed(rng.getrandbits(32))
        batches = _batches(draw_epoch(rng), learner.length, recipe.batch_size, rng)
        network.train()
        total = 0.0
        title = f"Epoch {epoch + 1} of {recipe.epochs}"
        shown = track(batches, title, console=console, transient=True) if console.is_terminal else batches
        for step, batch in enumerate(shown, 1):
            done = (epoch + (step - 0.5) / len(batches)) / recipe.epochs
            optimizer.param_groups[0]["lr"] = _learning_rate(recipe, done)
            with autocast:
                loss = learner.loss(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
            if done > 1 - recipe.averaged and step % _AVERAGE_EVERY == 0:
                _add_to_average(standing, trained)
            if not console.is_terminal and step % min(100, -(-len(batches) // 5)) == 0:
                say(f"{title}: step {step} of {len(batches)}, loss {total / step:.4f}")

        network.eval()
        with torch.no_grad(), autocast:
            score = learner.dev_score()
        say(f"{title}: loss {total / len(batches):.4f}" + ("" if score is None else f", dev score {score:.4f}"))
        standing.epochs_done = epoch + 1
        if recipe.patience and score is not None and score > standing.best_score:
            standing.best_score, standing.best_epoch = score, epoch + 1
            standing.kept = {name: weight.detach().clone() for name, weight in trained.items()}
        _save(checkpoint, run, network, optimizer, standing)

    network.load_state_dict(standing.kept or {}, strict=False)
    network.eval()


def _fingerprint(examples: Sequence[Example]) -> str:
    rows = [(example.candidate, example.label, sorted(example.stances), example.harmful) for example in examples]
    return hashlib.sha256(orjson.dumps(rows)).hexdigest()


def _learning_rate(recipe: Recipe, done: float) -> float:
    if done < recipe.warmup:
        return recipe.learning_rate * done / recipe.warmup
    return recipe.learning_rate * (1 + math.cos(math.pi * (done - recipe.warmup) / (1 - recipe.warmup))) / 2


def _batches(
    examples: list[Example], length: Callable[[Example], int], size: int, rng: random.Random
) -> list[list[Example]]:
    shuffled = rng.sample(examples, len(examples))
    stretch = size * _BATCHES_SORTED_TOGETHER
    ordered = [
        example
        for start in range(0, len(shuffled), stretch)
        for example in sorted(shuffled[start : start + stretch], key=length)
    ]
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return rng.sample(batches, len(batches))


@torch.no_grad()
def _add_to_average(standing: _Standing, trained: dict[str, torch.nn.Parameter]) -> None:
    standing.steps_averaged += 1
    standing.kept = standing.kept or {name: weight.detach().clone() for name, weight in trained.items()}
    for name, weight in trained.items():
        standing.kept[name].lerp_(weight, 1 / standing.steps_averaged)


def _save(
    path: Path, run: str, network: torch.nn.Module, optimizer: torch.optim.Optimizer, standing: _Standing
) -> None:
    state = {
        "run": run,
        "network": network.state_dict(),
        "optimizer": optimizer.state_dict(),
        "standing": vars(standing),
    }
    with replacing(path, only_writer=True) as file:
        torch.save(state, file)


def _resume(path: Path, run: str, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> _Standing:
    state: dict[str, Any] = torch.load(path, map_location=next(network.parameters()).device, weights_only=True)
    if state.get("run") != run:
        raise JointEDIError(
            f"{path} is from a run with other settings or data; repeat those, or delete it to start anew."
        )
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    standing = _Standing(**state["standing"])
    console.log(f"Resuming after epoch {standing.epochs_done}")
    return standing
