"""The settings of a training run, and each architecture's defaults."""

from dataclasses import asdict, dataclass, field

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.models.manifest import Architecture
from jointedi_training.loss import LossWeights


@dataclass(frozen=True)
class Recipe:
    # For the compact model, an empty name gives each language its usual one.
    backbone: str
    window: int
    epochs: int
    batch_size: int
    learning_rate: float
    # The share of all steps over which the rate rises, before its cosine decay.
    warmup: float = 0.0
    weight_decay: float = 0.0
    # Stop after this many epochs with no gain on dev data, and keep the best. 0 keeps the last.
    patience: int = 0
    # The share of all steps, at the end, whose weights are averaged.
    averaged: float = 0.0
    loss_weights: LossWeights = field(default_factory=LossWeights)
    languages: tuple[Language, ...] = LANGUAGES
    seed: int = 0

    def for_manifest(self) -> dict[str, float | int | str | bool]:
        return {
            name: " ".join(map(str, value)) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            # It may be a path, and the manifest names the parent.
            if name != "backbone"
        }


RECIPES: dict[Architecture, Recipe] = {
    "compact": Recipe(
        backbone="",
        window=28,
        epochs=4,
        batch_size=32,
        learning_rate=1.6e-4,
        warmup=0.04,
        weight_decay=0.01,
        averaged=0.3,
    ),
    "seq2seq": Recipe(
        backbone="facebook/mbart-large-cc25", window=128, epochs=20, batch_size=32, learning_rate=1e-5, patience=4
    ),
}
