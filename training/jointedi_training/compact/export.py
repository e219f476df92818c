"""The compact model as an int8 ONNX graph.

The graph is written out here, not traced, for two things that no exporter gives: tensors that keep
their torch names, and an activation scale per token. One scale per batch, as `quantize_dynamic` has
it, makes a verdict depend on its neighbours.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import orjson
from numpy.typing import NDArray
from onnx import TensorProto, helper

from jointedi_core.categories import LABELS
from jointedi_core.models.compact.encoding import TOKENIZER_FILE, WEIGHTS_FILE, CandidateEncoder
from jointedi_core.models.compact.network import EMBEDDINGS, SCALE, CompactNetwork

_FUSED = "com.microsoft"
_FUSED_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}
_INT8_LIMIT = 127


def export_model(network: CompactNetwork, encoder: CandidateEncoder, folder: Path) -> None:
    """All of a model folder but its manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    export_onnx(network, folder / WEIGHTS_FILE)
    encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)


def export_onnx(network: CompactNetwork, path: Path) -> None:
    graph = _Graph(network)
    graph.nodes.append(helper.make_node("Identity", [graph.logits()], ["logits"]))
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "tokens"]),
        helper.make_tensor_value_info("pooling", TensorProto.FLOAT, ["batch", 2, "tokens"]),
    ]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(LABELS)])]
    tensors = [onnx.numpy_helper.from_array(value, name) for name, value in graph.tensors.items()]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "compact", inputs, outputs, tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    helper.set_model_props(model, {"shape": orjson.dumps(network.shape).decode()})
    onnx.save(model, path)


class _Graph:
    """Takes rows of equal length, so it has no mask. States are [batch × tokens, hidden] throughout."""

    def __init__(self, network: CompactNetwork) -> None:
        self._weights = {name: weight.float().cpu().numpy() for name, weight in network.state_dict().items()}
        self._shape = network.shape
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, NDArray[Any]] = {}
        hidden = self._constant([int(self._shape["hidden_size"])])
        self._by_row = self._add("Concat", self._add("Shape", "ids"), hidden, axis=0)

    def logits(self) -> str:
        states = self._embeddings()
        for layer in range(int(self._shape["num_hidden_layers"])):
            states = self._layer(states, f"encoder.encoder.layer.{layer}")
        pooled = self._add("Flatten", self._add("MatMul", "pooling", self._add("Reshape", states, self._by_row)))
        return self._add("Gemm", pooled, self._float("head.weight"), self._float("head.bias"), transB=1)

    def _embeddings(self) -> str:
        prefix = "encoder.embeddings"
        self.tensors[EMBEDDINGS], self.tensors[EMBEDDINGS + SCALE] = _quantised(self._weights[EMBEDDINGS])
        rows = self._add("Cast", self._add("Gather", EMBEDDINGS, "ids"), to=TensorProto.FLOAT)
        words = self._add("Mul", rows, self._add("Gather", EMBEDDINGS + SCALE, "ids"))
        zero, length = self._constant([0]), self._add("Shape", "ids", start=1)
        positions = self._add("Slice", self._float(f"{prefix}.position_embeddings.weight"), zero, length)
        segment = self._add("Gather", self._float(f"{prefix}.token_type_embeddings.weight"), zero)
        summed = self._add("Flatten", self._add("Add", words, self._add("Add", positions, segment)), axis=2)
        return self._normalised(summed, prefix)

    def _layer(self, states: str, prefix: str) -> str:
        quantised = self._per_token_int8(states)
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        projected = [self._add("Reshape", self._product(quantised, part), self._by_row) for part in parts]
        biases = self._add("Concat", *(self._float(f"{part}.bias") for part in parts), axis=0)
        heads = self._shape["num_attention_heads"]
        attended = self._add("MultiHeadAttention", *projected, biases, num_heads=heads)
        states = self._residual(self._add("Flatten", attended, axis=2), states, f"{prefix}.attention.output")
        widened = self._product(self._per_token_int8(states), f"{prefix}.intermediate.dense")
        activated = self._add("BiasGelu", widened, self._float(f"{prefix}.intermediate.dense.bias"))
        return self._residual(activated, states, f"{prefix}.output")

    def _residual(self, branch: str, trunk: str, prefix: str) -> str:
        projected = self._product(self._per_token_int8(branch), f"{prefix}.dense")
        biased = self._add("Add", projected, self._float(f"{prefix}.dense.bias"))
        return self._normalised(self._add("Add", biased, trunk), prefix)

    def _normalised(self, states: str, prefix: str) -> str:
        """In plain operators: ONNX Runtime's fused ones are not vectorised, and took a fifth of the model's time."""
        centred = self._add("Sub", states, self._add("ReduceMean", states, axes=[1]))
        variance = self._add("ReduceMean", self._add("Mul", centred, centred), axes=[1])
        epsilon = self._constant(np.float32(self._shape["layer_norm_eps"]))
        scaled = self._add("Div", centred, self._add("Sqrt", self._add("Add", variance, epsilon)))
        weight, bias = (self._float(f"{prefix}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._add("Add", self._add("Mul", scaled, weight), bias)

    def _per_token_int8(self, states: str) -> tuple[str, str]:
        largest = self._add("ReduceMax", self._add("Abs", states), axes=[1])
        scales = self._add("Mul", largest, self._constant(np.float32(1 / _INT8_LIMIT)))
        unit, middle = self._constant(np.float32(1)), self._constant(np.uint8(128))
        return self._add("QuantizeLinear", self._add("Div", states, scales), unit, middle), scales

    def _product(self, quantised: tuple[str, str], layer: str) -> str:
        """Without the layer's bias, which the next fused operator adds."""
        name = f"{layer}.weight"
        matrix, scales = _quantised(self._weights[name])
        self.tensors[name], self.tensors[name + SCALE] = matrix.T, scales.ravel()
        unit, middle = self._constant(np.float32(1)), self._constant(np.uint8(128))
        product = self._add("MatMulIntegerToFloat", quantised[0], name, unit, name + SCALE, middle)
        return self._add("Mul", product, quantised[1])

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        domain = _FUSED if operator in _FUSED_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def _float(self, name: str) -> str:
        self.tensors[name] = self._weights[name]
        return name

    def _constant(self, value: object) -> str:
        array = np.asarray(value)
        name = f"{array.dtype}_{array.tolist()}"
        self.tensors[name] = array
        return name


def _quantised(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric, a scale per row. Quantising the dequantised result gives it back."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / np.float32(_INT8_LIMIT)
    return np.round(matrix / scales).astype(np.int8), scales
