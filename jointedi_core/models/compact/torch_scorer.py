"""The compact model on torch: half precision on CUDA."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch

from jointedi_core.categories import LABELS
from jointedi_core.models.batching import batches_by_length
from jointedi_core.models.compact.encoding import CandidateEncoder
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.local import LocalScorer, Logits
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 32_768}
# Rows are padded to a multiple of this, which suits tensor cores and leaves few shapes.
_BUCKET = 8
# CUDA works through one chunk while the next is tokenised, as no result is fetched before the end.
_CHUNK = 512


class TorchScorer(LocalScorer):
    def __init__(self, network: CompactNetwork, encoder: CandidateEncoder, manifest: Manifest) -> None:
        super().__init__(manifest)
        self._network = network
        self._encoder = encoder
        self._forward = network.logits

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, device: torch.device, *, compiled: bool = False) -> Self:
        network = CompactNetwork.load(folder, device)
        encoder = CandidateEncoder.load(folder, manifest.window)
        scorer = cls(network.half() if device.type == "cuda" else network, encoder, manifest)
        if compiled:
            scorer._forward = torch.compile(network.logits, dynamic=True)
        return scorer

    @torch.no_grad()
    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        budget = _TOKEN_BUDGET[self._network.head.weight.device.type]
        order: list[int] = []
        results = []
        for start in range(0, len(candidates), _CHUNK):
            encoded = [self._encoder.encode(candidate) for candidate in candidates[start : start + _CHUNK]]
            widths = [-(-len(row.ids) // _BUCKET) * _BUCKET for row in encoded]
            for batch in batches_by_length(widths, budget):
                order += (start + index for index in batch)
                results.append(self._forward(*self._network.tensors([encoded[i] for i in batch], widths[batch[-1]])))
        logits = np.empty((len(candidates), len(LABELS)), np.float32)
        if results:
            logits[order] = torch.cat(results).cpu().numpy()
        return logits
