"""Trained encoders whose answers another one learns."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch

from jointedi_core.categories import Language
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from jointedi_core.models.compact.outputs import widened
from jointedi_core.models.compact.scorer import LanguageModel
from jointedi_core.models.compact.torch_runner import TorchRunner
from jointedi_core.models.local import Logits
from jointedi_core.scorer import Candidate

_ASKED_AT_ONCE = 2048


def encoder_in(folder: Path, language: Language, window: int, device: torch.device) -> LanguageModel:
    """One language of a model folder, ready to answer. On a CPU that is in int8, which is twice as quick."""
    path = weights_path(folder, language)
    on_cpu = partial(OnnxRunner, path, overflow_proof=True, shared=False)
    run = on_cpu() if device.type == "cpu" else TorchRunner(CompactNetwork.load(path, device))
    return LanguageModel(TokenEncoder.load(tokenizer_path(folder, language), window), lambda rows: widened(run(rows)))


class Teacher:
    """Gives raw outputs, and works each out once."""

    def __init__(self, model: LanguageModel, reader_of_meanings: Self | None = None) -> None:
        """An adapter reads no meanings itself: it was trained to fit those of `reader_of_meanings`."""
        self._model = model
        self._reader_of_meanings = reader_of_meanings
        self._uses: dict[Candidate, Logits] = {}
        self._meanings: dict[str, Logits] = {}

    def remember(self, answers: Mapping[Candidate, Logits]) -> None:
        self._uses.update(answers)

    def uses(self, candidates: Sequence[Candidate]) -> Logits:
        new = [each for each in dict.fromkeys(candidates) if each not in self._uses]
        for start in range(0, len(new), _ASKED_AT_ONCE):
            part = new[start : start + _ASKED_AT_ONCE]
            self._uses.update(zip(part, self._model.run(self._model.encoder.uses(part)), strict=True))
        return np.stack([self._uses[each] for each in candidates])

    def meanings(self, meanings: Iterable[str]) -> Logits:
        if self._reader_of_meanings:
            return self._reader_of_meanings.meanings(meanings)
        meanings = list(meanings)
        if new := [each for each in meanings if each not in self._meanings]:
            self._meanings.update(zip(new, self._model.run(list(map(self._model.encoder.meaning, new))), strict=True))
        return np.stack([self._meanings[each] for each in meanings])
