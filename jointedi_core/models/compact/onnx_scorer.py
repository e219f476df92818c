"""The compact model on a CPU, with ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from jointedi_core.categories import LABELS
from jointedi_core.models.batching import batches_by_length
from jointedi_core.models.compact.encoding import WEIGHTS_FILE, CandidateEncoder, as_arrays
from jointedi_core.models.local import LocalScorer, Logits
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate

# Larger batches fall out of the CPU's cache and are slower.
_TOKEN_BUDGET = 256
_MOST_THREADS = 8


class OnnxScorer(LocalScorer):
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(manifest)
        self._encoder = CandidateEncoder.load(folder, manifest.window)
        options = onnxruntime.SessionOptions()
        # Batches this small gain more from running side by side than from sharing out each product.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # On x86 without VNNI the quick 8-bit product overflows. The exact one is a third slower.
        options.add_session_config_entry("session.x64quantprecision", "0" if _has_vnni() else "1")
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS_FILE, options, ["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))

    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        encoded = [self._encoder.encode(candidate) for candidate in candidates]
        logits = np.empty((len(encoded), len(LABELS)), np.float32)

        def run(batch: list[int]) -> None:
            ids, pooling = as_arrays([encoded[index] for index in batch])
            logits[batch] = self._session.run(None, {"ids": ids, "pooling": pooling})[0]

        # With no padding, and activations scaled token by token, a row is the same in any batch.
        lengths = [len(row.ids) for row in encoded]
        list(self._threads.map(run, batches_by_length(lengths, _TOKEN_BUDGET, padded=False)))
        return logits


def _has_vnni() -> bool:
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "_vnni" in processor.read_text()
