from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from jointedi_core.categories import Language
from jointedi_core.errors import JointEDIError, UsageError
from jointedi_core.models.manifest import MANIFEST_FILE, Architecture, Manifest
from jointedi_core.settings import Device, EncodingSettings, LexiconSettings, Settings
from jointedi_training.loss import LossWeights
from jointedi_training.recipe import RECIPES, Recipe


class DataSettings(Settings):
    data: Path | None = Field(None, description="The folder with BME and the stream data; see docs/training.md.")


class TrainSettings(Settings):
    arch: Architecture = Field(
        "compact", description="The small default model; large encoders trained on BME; or the paper's own kind."
    )
    out: Path = Field(Path("models/latest"), description="The model folder to write: models/latest.")
    labels: list[Path] = Field([], description="Your own labelled spans, for the compact model.")
    device: Device = Field("auto", description="Where to train.")


class RecipeSettings(Settings):
    """Whatever is not given comes from the architecture's recipe."""

    backbone: str | None = Field(
        None, description="A Hugging Face id or a folder, or two as ENGLISH,CHINESE; `bundled` is our model."
    )
    epochs: int | None = Field(None, ge=1, description="Passes over the data.")
    batch_size: int | None = Field(None, ge=1, description="Examples a step.")
    learning_rate: float | None = Field(None, gt=0, description="The highest rate, reached after the warm-up.")
    window: int | None = Field(None, ge=8, le=200, description="Tokens: each side of the term, or for seq2seq in all.")
    seed: int | None = Field(None, ge=0, description="Of the shuffling, dropout and new weights.")
    loss_weights: str | None = Field(
        None, pattern=r"^\d*\.?\d+(,\d*\.?\d+){2}$", description="Joint, detection, identification: 0.5,0.3,0.2."
    )
    layers: int | None = Field(None, ge=1, description="Keep at most this many of the backbone's layers.")
    neurons: int | None = Field(
        None, ge=16, multiple_of=2, description="Shrink each layer of our model to this many feed-forward neurons."
    )
    teacher: list[Path] = Field([], description="A model folder whose answers the new model learns.")
    members: int | None = Field(None, ge=1, description="Encoders for each language of an ensemble.")
    language: Language | None = Field(None, description="Train on one language alone.")

    @model_validator(mode="after")
    def _some_joint_loss(self) -> Self:
        if self.loss_weights and not float(self.loss_weights.partition(",")[0]):
            raise ValueError("the first of --loss-weights must be above 0, as the joint answer is the one served")
        return self

    def applied_to(self, recipe: Recipe) -> Recipe:
        changes = self.model_dump(exclude_none=True, exclude={"language", "teacher"})
        changes["teachers"] = tuple(map(str, self.teacher))
        if self.loss_weights:
            changes["loss_weights"] = LossWeights(*map(float, self.loss_weights.split(",")))
        if self.language:
            changes["languages"] = (self.language,)
        return replace(recipe, **changes)


def train(
    options: TrainSettings,
    source: DataSettings,
    changes: RecipeSettings,
    encoding: EncodingSettings,
    lexicon: LexiconSettings,
) -> None:
    """Train a model. Run the same command again to resume."""
    data, out = source.data, options.out
    if options.arch != "compact" and (options.labels or not data):
        raise UsageError(f"The {options.arch} model trains on BME alone; give --data, and no --labels.")
    if not (data or options.labels):
        raise UsageError("There is nothing to train on; give --data, --labels or both.")
    if options.arch == "compact" and changes.language and not changes.backbone:
        raise UsageError("A new compact model learns both languages; drop --language, or give --backbone bundled.")
    if options.arch == "ensemble" and changes.language:
        raise UsageError("An ensemble learns both languages; drop --language.")
    if out.exists() and any(out.iterdir()):
        what = "a model" if (out / MANIFEST_FILE).exists() else "other files"
        raise JointEDIError(f"{out} holds {what}; delete it, or choose another --out.")

    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.torch_support import choose_device
    from jointedi_training.datasets.spans import read_labelled
    from jointedi_training.train import train_model

    own = [span for path in options.labels for span in read_labelled(path, encoding.encoding)]
    recipe = changes.applied_to(RECIPES[options.arch])
    train_model(options.arch, recipe, data, own, load_lexicon(lexicon), out, choose_device(options.device))
    manifest = Manifest.read(out)
    print(f"Wrote {manifest.version} to {out}. Use it with --model {out}.")
    for name, score in manifest.scores.items():
        print(f"  {name}: {score}")
