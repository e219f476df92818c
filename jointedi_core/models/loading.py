"""From the setting `model` to a Scorer. torch is imported only for a model or device that needs it."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, cast

from jointedi_core.adjusting.adjustment import Adjustment, adjusted, fitted_model
from jointedi_core.adjusting.versions import Adjustments, model_of
from jointedi_core.errors import JointEDIError, first_line
from jointedi_core.models.borrowed_risk import WithBorrowedRisk
from jointedi_core.models.local import LocalScorer
from jointedi_core.models.manifest import MANIFEST_FILE, Manifest
from jointedi_core.models.registry import BUNDLED_MODEL, LARGE, LARGE_MODEL, Registry
from jointedi_core.scorer import A_CHECK, Candidate, Judgement
from jointedi_core.settings import Device, ModelSettings

if TYPE_CHECKING:
    from jointedi_core.models.compact.scorer import CompactScorer

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Asked of each model as it loads.
_PROBES = [
    Candidate("anyone selling ", "weed", " near the station tonight?", "en", ("cannabis",), listed_as=A_CHECK),
    Candidate("I pulled a ", "weed", " out of the flower bed", "en", ("cannabis",), listed_as=A_CHECK),
    Candidate("爷爷昨天夜里安详地", "走了", "", "zh", ("to die",), listed_as=A_CHECK),
    Candidate("末班车已经", "走了", ",我们打车吧", "zh", ("to die",), listed_as=A_CHECK),
]
# The CPU rounds to 8 bits and the GPU does not, which moves a score by a few hundredths.
_LARGEST_GAP = 0.15


def chosen_folder(settings: ModelSettings) -> Path:
    """That of the setting `model`, or of the model in service."""
    registry = Registry(settings.state_dir)
    if settings.model is None:
        return registry.folder_of(registry.in_service())
    return registry.find(model_of(settings.model)) or _locate(settings.model)


def chosen_adjustment(settings: ModelSettings, manifest: Manifest | None = None) -> Adjustment | None:
    """The one in service, or with the setting `model` only the one that it names after a `+`."""
    adjustments = Adjustments(Registry(settings.state_dir))
    if settings.model is None:
        return adjustments.in_service(fitted_model(manifest or Manifest.read(chosen_folder(settings))))
    return None if model_of(settings.model) == settings.model else adjustments.read(settings.model)


def load_chosen(settings: ModelSettings) -> LocalScorer:
    """The chosen model with its adjustment, for a short job. The bundled one loads each language on first use."""
    folder = chosen_folder(settings)
    if folder == BUNDLED_MODEL and settings.device == "cpu":
        model: LocalScorer = _bundled()
    else:
        model = load_scorer(folder, settings.device, compiled=settings.compile, backbones=settings.backbones)
    return adjusted(model, chosen_adjustment(settings, model.manifest))


def load_scorer(
    model: str | Path | None = None, device: Device = "cpu", *, compiled: bool = False, backbones: Path | None = None
) -> LocalScorer:
    """`model` is a folder, a Hugging Face id or "large", and by default the bundled one.

    Raises JointEDIError unless the model answers in both languages.
    """
    folder = BUNDLED_MODEL if model is None else LARGE_MODEL if model == LARGE else _locate(str(model))
    manifest = Manifest.read(folder)
    if device == "auto" and not (shutil.which("nvidia-smi") and find_spec("torch")):
        device = "cpu"
    try:
        scorer = _load(folder, manifest, device, compiled, backbones)
        answers = scorer.score(_PROBES)
        if device != "cpu" and manifest.architecture != "seq2seq":
            _check_against_cpu(answers, _load(folder, manifest, "cpu", compiled=False).score(_PROBES))
        if manifest.format_version < 3:
            return WithBorrowedRisk(scorer, _bundled())
        return scorer
    except ModuleNotFoundError as error:
        raise JointEDIError(
            f'This model or device needs {error.name}; run `pip install ".[torch]"` in a clone of JointEDI.'
        ) from None
    except JointEDIError:
        raise
    # tokenizers and ONNX Runtime raise bare Exceptions.
    except Exception as error:
        raise JointEDIError(
            f"The model in {folder} does not load ({first_line(error)}); copy or train it again."
        ) from None


def _bundled() -> "CompactScorer":
    return cast("CompactScorer", _load(BUNDLED_MODEL, Manifest.read(BUNDLED_MODEL), "cpu", compiled=False))


def _check_against_cpu(answers: list[Judgement], on_cpu: list[Judgement]) -> None:
    gap = max(abs(one.score - other.score) for one, other in zip(answers, on_cpu, strict=True))
    if gap > _LARGEST_GAP:
        raise JointEDIError(f"The GPU's scores differ from the CPU's by {gap:.2f}; check its driver, or use the CPU.")


def _locate(model: str) -> Path:
    folder = Path(model)
    # "models/typo" is shaped like a hub id too.
    if folder.exists() or not _HUB_ID.fullmatch(model) or folder.parent.is_dir():
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(model, MANIFEST_FILE)
        return Path(
            snapshot_download(model, allow_patterns=["*.json", "*.onnx", "*.safetensors", "*.model", "*.txt", "*.tsv"])
        )
    except Exception as error:
        raise JointEDIError(
            f"{model} is no folder, and no JointEDI model on Hugging Face ({type(error).__name__}); check its name."
        ) from None


def _load(
    folder: Path, manifest: Manifest, device_name: Device, compiled: bool, backbones: Path | None = None
) -> LocalScorer:
    if manifest.architecture == "seq2seq":
        from jointedi_core.models.seq2seq.scorer import Seq2SeqScorer
        from jointedi_core.models.torch_support import choose_device

        return Seq2SeqScorer(folder, manifest, choose_device(device_name))
    from jointedi_core.models.compact.ensemble import EnsembleScorer
    from jointedi_core.models.compact.format_1 import Format1Scorer
    from jointedi_core.models.compact.large import LargeScorer
    from jointedi_core.models.compact.scorer import CompactScorer

    load: Callable[..., LocalScorer] = Format1Scorer if manifest.format_version == 1 else CompactScorer.load
    if manifest.architecture == "ensemble":
        load = EnsembleScorer
    if manifest.architecture == "large":
        load = partial(LargeScorer.load, _bundled(), backbones)
    if device_name != "cpu":
        from jointedi_core.models.compact.torch_runner import TorchRunner
        from jointedi_core.models.torch_support import choose_device

        if (device := choose_device(device_name)).type == "cuda":
            return load(
                folder, manifest, partial(TorchRunner.load, device=device, window=manifest.window, compiled=compiled)
            )
    from jointedi_core.models.compact.onnx_runner import OnnxRunner

    return load(folder, manifest, partial(OnnxRunner, overflow_proof=manifest.overflow_proof))
