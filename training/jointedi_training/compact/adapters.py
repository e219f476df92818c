"""Training a large public backbone by a small adapter (LoRA), which is all that has to be stored."""

import torch

from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.torch_support import mixed_precision

_RANK = 16
# The backward pass stops below these, which makes training a quarter quicker.
_TOP_LAYERS = 9


def with_adapter(network: CompactNetwork) -> CompactNetwork:
    """Changes the network in place. Only the adapter and the head then learn."""
    from peft import LoraConfig, inject_adapter_in_model

    depth = len(network.encoder.encoder.layer)
    layers = list(range(max(0, depth - _TOP_LAYERS), depth))
    targets = ["query", "key", "value", "dense"]
    config = LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=targets, layers_to_transform=layers)
    inject_adapter_in_model(config, network.encoder)
    if mixed_precision(network.head.weight.device)._enabled:
        # Autocast would otherwise convert every frozen matrix at every step, and peft every input and back.
        for module in network.modules():
            if isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
                module.to(torch.bfloat16)
            elif hasattr(module, "lora_A"):
                setattr(module, "cast_input_dtype_enabled", False)  # noqa: B010
    return network


def adapter_of(network: CompactNetwork) -> dict[str, torch.Tensor]:
    """What `export_merged` reads."""
    stored = {f"head.{name}": weight.detach() for name, weight in network.head.named_parameters()}
    for name, module in network.named_modules():
        if hasattr(module, "lora_A"):
            stored[f"{name}.weight.down"] = module.lora_A["default"].weight.detach()
            stored[f"{name}.weight.up"] = module.lora_B["default"].weight.detach() * module.scaling["default"]
    return {name: weight.half().cpu().contiguous() for name, weight in stored.items()}
