"""Writing ONNX operators one call at a time."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper

_FUSED = "com.microsoft"
_FUSED_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}


class OnnxBuilder:
    """A value is its name."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: dict[str, NDArray[Any]] = {}
        self._numbers = count()

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{next(self._numbers)}"
        domain = _FUSED if operator in _FUSED_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, value: NDArray[Any]) -> str:
        self._tensors[name] = value
        return name

    def constant(self, value: object) -> str:
        array = np.asarray(value)
        return self.tensor(f"{array.dtype}_{array.tolist()}", array)

    def by_part(self, work: Callable[..., str], matrices: Sequence[str], sizes: str) -> str:
        """Cuts the matrices into runs of `sizes` rows, has `work` do each run alone, and joins the results."""
        parts = [self.add("SplitToSequence", matrix, sizes) for matrix in matrices]
        results = self.add("SequenceMap", *parts, body=self._subgraph(work, len(parts)))
        return self.add("ConcatFromSequence", results, axis=0)

    def model(self, inputs: Sequence[onnx.ValueInfoProto], output: onnx.ValueInfoProto) -> onnx.ModelProto:
        """The last value added becomes `output`."""
        self._nodes[-1].output[0] = output.name
        tensors = [onnx.numpy_helper.from_array(value, name) for name, value in self._tensors.items()]
        return helper.make_model(
            helper.make_graph(self._nodes, "model", inputs, [output], tensors),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=8,
        )

    def _subgraph(self, build: Callable[..., str], input_count: int) -> onnx.GraphProto:
        outer, self._nodes = self._nodes, []
        inputs = [f"input_{next(self._numbers)}" for _ in range(input_count)]
        output = build(*inputs)
        *taken, given = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (*inputs, output))
        graph = helper.make_graph(self._nodes, output, taken, [given])
        self._nodes = outer
        return graph
