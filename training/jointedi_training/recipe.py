"""The settings of a training run, and each architecture's defaults."""

from dataclasses import asdict, dataclass, field

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.models.manifest import Architecture
from jointedi_training.loss import LossWeights


@dataclass(frozen=True)
class Recipe:
    """A run resumes from a checkpoint only with the same recipe."""

    # One for both languages, or the English and the Chinese one with a comma between them.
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
    # The most layers of the backbone that are kept, and the most neurons of each one's feed-forward part. 0 keeps all.
    layers: int = 0
    neurons: int = 0
    # Model folders whose answers are learnt, together with the backbone's own.
    teachers: tuple[str, ...] = ()
    # Where an example has both, how far its target moves from the teachers' answer to its label.
    label_share: float = 0.4
    # The share of examples that get parts of other posts round them.
    padded: float = 0.2
    # How many encoders each language of an ensemble has.
    members: int = 1

    def backbone_for(self, language: Language) -> str:
        return self.backbone.split(",")[0 if language == "en" else -1]

    def for_manifest(self) -> dict[str, float | int | str | bool]:
        return {
            name: " ".join(map(str, value)) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            # They may be paths, and the manifest names the parent.
            if name not in ("backbone", "teachers")
        }


RECIPES: dict[Architecture, Recipe] = {
    "compact": Recipe(
        backbone="sentence-transformers/all-MiniLM-L6-v2,sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        window=28,
        epochs=4,
        batch_size=32,
        learning_rate=1.6e-4,
        warmup=0.04,
        weight_decay=0.01,
        averaged=0.3,
        layers=6,
    ),
    "ensemble": Recipe(
        backbone="FacebookAI/roberta-base,google-bert/bert-base-chinese",
        window=64,
        epochs=6,
        batch_size=32,
        learning_rate=4e-5,
        warmup=0.1,
        weight_decay=0.01,
        averaged=0.4,
        members=5,
    ),
    "seq2seq": Recipe(
        backbone="facebook/mbart-large-cc25", window=128, epochs=20, batch_size=32, learning_rate=1e-5, patience=4
    ),
}
