"""One encoder of the compact model in torch, for training and for the GPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import onnx
import orjson
import torch
from transformers import BertConfig, BertModel

from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import Encoded, Reserved, pooling_of
from jointedi_core.models.torch_support import attention_for

# An int8 matrix `name` has one scale per torch row in `name + SCALE`. Linear layers are stored transposed.
SCALE = ".scale"
EMBEDDINGS = "encoder.embeddings.word_embeddings.weight"
SHAPE_KEYS = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
)


class CompactNetwork(torch.nn.Module):
    """A BERT with one linear head, which reads the mean states of the term and of its window."""

    def __init__(self, shape: dict[str, float], columns: int, device: torch.device) -> None:
        super().__init__()
        self.shape = shape
        config = BertConfig(
            **shape,
            pad_token_id=int(Reserved.PAD),
            attention_probs_dropout_prob=0.0,
            attn_implementation=attention_for(device),
        )
        self.encoder = BertModel(config, add_pooling_layer=False)
        self.head = torch.nn.Linear(2 * config.hidden_size, columns)
        self.to(device)

    @classmethod
    def load(cls, path: Path, device: torch.device) -> Self:
        """From the same file that ONNX Runtime runs, dequantised."""
        model = onnx.load(path)
        stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        shape = next(entry.value for entry in model.metadata_props if entry.key == "shape")
        if len(stored["head.bias"]) == outputs.FORMAT_2_WIDTH:
            stored["head.weight"] = stored["head.weight"][outputs.FORMAT_2_COLUMNS]
            (stored["head.bias"],) = outputs.widened(stored["head.bias"][None])
        network = cls(orjson.loads(shape), len(stored["head.bias"]), device)
        weights = {}
        for name in network.state_dict():
            weight = stored[name].astype(np.float32)
            if name + SCALE in stored:
                weight = (weight if name == EMBEDDINGS else weight.T) * stored[name + SCALE].reshape(-1, 1)
            weights[name] = torch.from_numpy(weight)
        network.load_state_dict(weights)
        return network.eval()

    def without_dropout(self) -> Self:
        for module in self.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
        return self

    def forward(self, batch: Sequence[Encoded]) -> torch.Tensor:
        return self.logits(*self.tensors(batch))

    def tensors(self, batch: Sequence[Encoded], width: int = 0) -> list[torch.Tensor]:
        """The ids and the pooling weights, padded to `width` or more."""
        width = max(width, *(len(encoded.ids) for encoded in batch))
        ids = np.full((len(batch), width), Reserved.PAD, np.int64)
        pooling = np.zeros((len(batch), 2, width), np.float32)
        for row, encoded in enumerate(batch):
            ids[row, : len(encoded.ids)], pooling[row, :, : len(encoded.ids)] = encoded.ids, pooling_of([encoded]).T
        return [torch.from_numpy(array).to(self.encoder.device, non_blocking=True) for array in (ids, pooling)]

    def logits(self, ids: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        return self.read_out(self.states(ids), pooling)

    def states(self, ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids=ids, attention_mask=ids != Reserved.PAD).last_hidden_state

    def read_out(self, states: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        return self.head((pooling.to(states.dtype) @ states).flatten(1)).float()
