"""A compact network on torch: half precision on CUDA."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch

from jointedi_core.models.batching import batches_by_length
from jointedi_core.models.compact.encoding import Encoded
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.local import Logits

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 32_768}
# Rows are padded to a multiple of this, which suits tensor cores and leaves few shapes.
_BUCKET = 8


class TorchRunner:
    def __init__(self, network: CompactNetwork, *, compiled: bool = False) -> None:
        self._network = network
        self._forward = torch.compile(network.logits, dynamic=True) if compiled else network.logits

    @classmethod
    def load(cls, path: Path, device: torch.device, *, compiled: bool = False) -> Self:
        network = CompactNetwork.load(path, device)
        return cls(network.half() if device.type == "cuda" else network, compiled=compiled)

    @torch.no_grad()
    def __call__(self, rows: Sequence[Encoded]) -> Logits:
        network = self._network
        widths = [-(-len(row.ids) // _BUCKET) * _BUCKET for row in rows]
        order: list[int] = []
        results = []
        # No result is fetched before the end, so CUDA works through one batch while the next is padded.
        for batch in batches_by_length(widths, _TOKEN_BUDGET[network.head.weight.device.type]):
            order += batch
            results.append(self._forward(*network.tensors([rows[index] for index in batch], widths[batch[-1]])))
        logits = np.empty((len(rows), network.head.out_features), np.float32)
        logits[order] = torch.cat(results).cpu().numpy()
        return logits
