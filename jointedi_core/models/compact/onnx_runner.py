"""A compact network on a CPU, with ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import onnxruntime

from jointedi_core.batches import batches_by_size
from jointedi_core.models.compact.encoding import Encoded, pooling_of
from jointedi_core.models.local import Logits

# Larger batches fall out of the CPU's cache and are slower.
_TOKEN_BUDGET = 256
# Up to this many tokens run in the caller's thread: to hand them to others costs more than it saves.
_NOT_WORTH_SHARING = 512
_MOST_THREADS = 8


class OnnxRunner:
    """Blocks, without holding the GIL. A large batch is shared among the usable cores."""

    def __init__(self, path: Path, *, overflow_proof: bool = False, shared: bool = True) -> None:
        """Unless `shared`, it keeps to the caller's thread."""
        self._shared = shared
        # For a program that imported it before JointEDI, and so before the variable that switches this off was set.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Batches this small gain more from running side by side than from sharing out each product.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # On x86 without VNNI the quick 8-bit product can overflow. The safe one is a third slower.
        options.add_session_config_entry("session.x64quantprecision", "0" if overflow_proof or _has_vnni() else "1")
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, rows: Sequence[Encoded]) -> Logits:
        tokens = sum(len(row.ids) for row in rows)
        if tokens <= _NOT_WORTH_SHARING:
            return self._run(rows)
        threads, count = network_threads() if self._shared else (None, 1)
        batches = batches_by_size(rows, lambda row: len(row.ids), min(_TOKEN_BUDGET, tokens // count))
        return np.concatenate(list((threads.map if threads else map)(self._run, batches)))

    def _run(self, rows: Sequence[Encoded]) -> Logits:
        """With no padding, and activations scaled token by token, a row is the same in any batch."""
        lengths = [len(row.ids) for row in rows]
        inputs = {
            "ids": np.fromiter(chain.from_iterable(row.ids for row in rows), np.int64),
            "positions": np.fromiter(chain.from_iterable(map(range, lengths)), np.int64),
            "pooling": pooling_of(rows),
            "lengths": np.array(lengths),
        }
        logits: Logits = self._session.run(None, inputs)[0]
        return logits


@cache
def network_threads() -> tuple[ThreadPoolExecutor, int]:
    """With their number. The first call is slow, so a service makes it before its first post."""
    # It heeds CPU affinity and a container's quota.
    from loky import cpu_count

    count = min(_MOST_THREADS, cpu_count())
    return ThreadPoolExecutor(count), count


def _has_vnni() -> bool:
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "_vnni" in processor.read_text()
