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


class TorchScorer(LocalScorer):
    def __init__(self, network: CompactNetwork, encoder: CandidateEncoder, manifest: Manifest) -> None:
        super().__init__(manifest)
        self._network = network
        self._encoder = encoder

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, device: torch.device) -> Self:
        network = CompactNetwork.load(folder, device)
        encoder = CandidateEncoder.load(folder, manifest.window)
        return cls(network.half() if device.type == "cuda" else network, encoder, manifest)

    @torch.no_grad()
    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        encoded = [self._encoder.encode(candidate) for candidate in candidates]
        logits = np.empty((len(encoded), len(LABELS)), np.float32)
        budget = _TOKEN_BUDGET[self._network.head.weight.device.type]
        for batch in batches_by_length([len(row.ids) for row in encoded], budget):
            logits[batch] = self._network([encoded[index] for index in batch]).cpu().numpy()
        return logits
