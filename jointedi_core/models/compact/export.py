"""The compact model as an int8 ONNX graph.

The graph is written out here, not traced, for what no exporter gives: tensors that keep their torch
names, candidates packed end to end with no padding, and an activation scale per token. One scale per
batch, as `quantize_dynamic` has it, makes an answer depend on its neighbours.
"""

from pathlib import Path

import numpy as np
import onnx
import orjson
from numpy.typing import NDArray
from onnx import TensorProto, helper

from jointedi_core.categories import Language
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.network import EMBEDDINGS, SCALE, CompactNetwork
from jointedi_core.models.compact.onnx_builder import OnnxBuilder

_INT8_LIMIT = 127


def export_model(
    network: CompactNetwork, encoder: TokenEncoder, folder: Path, language: Language, member: int = 0
) -> None:
    """One language's files of a model folder."""
    folder.mkdir(parents=True, exist_ok=True)
    export_onnx(network, weights_path(folder, language, member))
    encoder.tokenizer.save(str(tokenizer_path(folder, language)), pretty=False)


def export_onnx(network: CompactNetwork, path: Path) -> None:
    graph = _Graph(network)
    graph.logits()
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["tokens"]),
        helper.make_tensor_value_info("positions", TensorProto.INT64, ["tokens"]),
        helper.make_tensor_value_info("pooling", TensorProto.FLOAT, ["tokens", 2]),
        helper.make_tensor_value_info("lengths", TensorProto.INT64, ["rows"]),
    ]
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["rows", network.head.out_features])
    model = graph.model(inputs, logits)
    helper.set_model_props(model, {"shape": orjson.dumps(network.shape).decode()})
    onnx.save(model, path)


class _Graph(OnnxBuilder):
    def __init__(self, network: CompactNetwork) -> None:
        super().__init__()
        self._weights = {name: weight.float().cpu().numpy() for name, weight in network.state_dict().items()}
        self._shape = network.shape

    def logits(self) -> str:
        states = self._embeddings()
        for layer in range(int(self._shape["num_hidden_layers"])):
            states = self._layer(states, f"encoder.encoder.layer.{layer}")
        return self.by_part(self._head, [states, "pooling"], "lengths")

    def _embeddings(self) -> str:
        prefix = "encoder.embeddings"
        matrix, scales = _quantised(self._weights[EMBEDDINGS])
        rows = self.add("Cast", self.add("Gather", self.tensor(EMBEDDINGS, matrix), "ids"), to=TensorProto.FLOAT)
        words = self.add("Mul", rows, self.add("Gather", self.tensor(EMBEDDINGS + SCALE, scales), "ids"))
        positions = self.add("Gather", self._float(f"{prefix}.position_embeddings.weight"), "positions")
        segment = self.add("Gather", self._float(f"{prefix}.token_type_embeddings.weight"), self.constant([0]))
        return self._normalised(self.add("Add", words, self.add("Add", positions, segment)), prefix)

    def _head(self, states: str, pooling: str) -> str:
        pooled = self.add("Flatten", self.add("Gemm", pooling, states, transA=1), axis=0)
        return self.add("Gemm", pooled, self._float("head.weight"), self._float("head.bias"), transB=1)

    def _layer(self, states: str, prefix: str) -> str:
        quantised = self._per_token_int8(states)
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        biases = self.add("Concat", *(self._float(f"{part}.bias") for part in parts), axis=0)

        def attend(*projected: str) -> str:
            batches = (self.add("Unsqueeze", each, self.constant([0])) for each in projected)
            attended = self.add("MultiHeadAttention", *batches, biases, num_heads=self._shape["num_attention_heads"])
            return self.add("Flatten", attended, axis=2)

        attended = self.by_part(attend, [self._product(quantised, part) for part in parts], "lengths")
        states = self._residual(attended, states, f"{prefix}.attention.output")
        widened = self._product(self._per_token_int8(states), f"{prefix}.intermediate.dense")
        activated = self.add("BiasGelu", widened, self._float(f"{prefix}.intermediate.dense.bias"))
        return self._residual(activated, states, f"{prefix}.output")

    def _residual(self, branch: str, trunk: str, prefix: str) -> str:
        projected = self._product(self._per_token_int8(branch), f"{prefix}.dense")
        biased = self.add("Add", projected, self._float(f"{prefix}.dense.bias"))
        return self._normalised(self.add("Add", biased, trunk), prefix)

    def _normalised(self, states: str, prefix: str) -> str:
        """In plain operators: ONNX Runtime's fused ones are not vectorised, and took a fifth of the model's time."""
        centred = self.add("Sub", states, self.add("ReduceMean", states, axes=[1]))
        variance = self.add("ReduceMean", self.add("Mul", centred, centred), axes=[1])
        epsilon = self.constant(np.float32(self._shape["layer_norm_eps"]))
        scaled = self.add("Div", centred, self.add("Sqrt", self.add("Add", variance, epsilon)))
        weight, bias = (self._float(f"{prefix}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.add("Add", self.add("Mul", scaled, weight), bias)

    def _per_token_int8(self, states: str) -> tuple[str, str]:
        largest = self.add("ReduceMax", self.add("Abs", states), axes=[1])
        scales = self.add("Mul", largest, self.constant(np.float32(1 / _INT8_LIMIT)))
        unit, middle = self.constant(np.float32(1)), self.constant(np.uint8(128))
        return self.add("QuantizeLinear", self.add("Div", states, scales), unit, middle), scales

    def _product(self, quantised: tuple[str, str], layer: str) -> str:
        """Without the layer's bias, which the next fused operator adds."""
        name = f"{layer}.weight"
        matrix, scales = _quantised(self._weights[name], in_pairs=True)
        weights, by_column = self.tensor(name, matrix.T), self.tensor(name + SCALE, scales.ravel())
        unit, middle = self.constant(np.float32(1)), self.constant(np.uint8(128))
        product = self.add("MatMulIntegerToFloat", quantised[0], weights, unit, by_column, middle)
        return self.add("Mul", product, quantised[1])

    def _float(self, name: str) -> str:
        return self.tensor(name, self._weights[name])


def _quantised(matrix: NDArray[np.float32], *, in_pairs: bool = False) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric, a scale per row. Quantising the dequantised result gives it back.

    Without VNNI, a processor adds the products of two neighbouring weights in 16 bits. That cannot overflow while
    the pair's sum is within the limit too, which costs half a bit of precision.
    """
    reach = np.hstack([matrix, matrix[:, 0::2] + matrix[:, 1::2]]) if in_pairs else matrix
    scales = np.maximum(np.abs(reach).max(axis=1, keepdims=True), 1e-12) / np.float32(_INT8_LIMIT)
    return np.round(matrix / scales).astype(np.int8), scales
