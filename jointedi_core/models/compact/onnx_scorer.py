"""The compact model on a CPU, with ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from jointedi_core.batches import batches_by_size
from jointedi_core.categories import LABELS
from jointedi_core.models.compact.encoding import WEIGHTS_FILE, CandidateEncoder, Encoded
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
        self._thread_count = min(_MOST_THREADS, os.cpu_count() or 1)
        self._threads = ThreadPoolExecutor(self._thread_count)

    def logits(self, candidates: Sequence[Candidate]) -> Logits:
        rows = [self._encoder.encode(candidate) for candidate in candidates]
        # So that a few candidates are still shared among the threads.
        budget = min(_TOKEN_BUDGET, sum(len(row.ids) for row in rows) // self._thread_count)
        batches = batches_by_size(rows, lambda row: len(row.ids), budget)
        return np.concatenate([np.empty((0, len(LABELS)), np.float32), *self._threads.map(self._run, batches)])

    def _run(self, rows: Sequence[Encoded]) -> Logits:
        """With no padding, and activations scaled token by token, a row is the same in any batch."""
        inputs = {
            "ids": np.concatenate([row.ids for row in rows]),
            "positions": np.concatenate([np.arange(len(row.ids)) for row in rows]),
            "pooling": np.concatenate([row.pooling() for row in rows]),
            "lengths": np.array([len(row.ids) for row in rows]),
        }
        logits: Logits = self._session.run(None, inputs)[0]
        return logits


def _has_vnni() -> bool:
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "_vnni" in processor.read_text()
