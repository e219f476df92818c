"""A large public backbone and its small adapter, merged into an encoder like the compact model's."""

from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.utils import enable_progress_bars
from safetensors.torch import load_file

from jointedi_core.categories import Language
from jointedi_core.errors import JointEDIError
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.backbone import pruned_backbone
from jointedi_core.models.compact.encoding import TokenEncoder
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.pretrained import loading_backbone


def whole_backbone(
    backbone: str, language: Language, window: int, device: torch.device, kept_in: Path | None = None
) -> tuple[CompactNetwork, TokenEncoder]:
    """`backbone` is `owner/name@revision`. It is the folder `name` in `kept_in`, or else is fetched."""
    name, _, revision = backbone.partition("@")
    if kept_in:
        folder = str(kept_in / name.rpartition("/")[2])
        # transformers would take a missing folder for the id of someone's model, and fetch that.
        if not Path(folder).is_dir():
            raise JointEDIError(f"{folder} is no folder; put the files of {name} there, or drop --backbones.")
    else:
        enable_progress_bars()
        with loading_backbone(name):
            files = ["config.json", "model.safetensors", "tokenizer.json"]
            folder = snapshot_download(name, revision=revision, allow_patterns=files)
    return pruned_backbone(folder, language, None, outputs.WIDTH, window, device)


@torch.no_grad()
def export_merged(network: CompactNetwork, encoder: TokenEncoder, adapter: Path, out: Path, language: Language) -> None:
    """The adapter holds the head, and for each changed matrix two thin ones whose product is the change."""
    stored = load_file(adapter, device=str(network.encoder.device))
    for name, weight in network.named_parameters():
        if name in stored:
            weight.copy_(stored[name])
        elif f"{name}.up" in stored:
            weight.add_(stored[f"{name}.up"].float() @ stored[f"{name}.down"].float())
    export_model(network, encoder, out, language)
