"""Likelihoods of targets under an encoder-decoder."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from jointedi_core.categories import LITERAL, PAPER_CATEGORIES
from jointedi_core.models.seq2seq.prompt import PromptEncoder, joint_target
from jointedi_core.models.torch_support import attention_for, pad

_IGNORED = -100
# The encoder's states, and which of them are not padding.
Memory = tuple[torch.Tensor, torch.Tensor]


class Seq2SeqNetwork(torch.nn.Module):
    def __init__(self, source: str | Path, max_tokens: int, device: torch.device) -> None:
        super().__init__()
        self.model = AutoModelForSeq2SeqLM.from_pretrained(
            source, dtype=torch.float32, attn_implementation=attention_for(device)
        ).to(device)
        self.prompts = PromptEncoder(AutoTokenizer.from_pretrained(source), max_tokens)
        self.device = device

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.prompts.tokenizer.save_pretrained(folder)

    def read(self, sources: Sequence[Sequence[int]]) -> Memory:
        ids = pad(sources, self.prompts.tokenizer.pad_token_id, self.device)
        mask = pad([[1] * len(source) for source in sources], 0, self.device)
        return self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state, mask

    def target_loss(self, memory: Memory, targets: Sequence[str]) -> torch.Tensor:
        """Cross-entropy per token."""
        labels, inputs = self._teacher_forced(targets)
        logits = self._decode(memory, inputs, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten())

    def label_log_likelihoods(self, memory: Memory) -> torch.Tensor:
        """One column per label. The twelve categories' targets begin alike, so that part is decoded once."""
        rows, kinds = len(memory[0]), len(PAPER_CATEGORIES)
        labels, inputs = self._teacher_forced([joint_target(LITERAL)] * rows)
        literal = _log_likelihood(self._decode(memory, inputs, use_cache=False).logits, labels)

        labels, inputs = self._teacher_forced([joint_target(category) for category in PAPER_CATEGORIES])
        shared = len(list(takewhile(bool, (labels == labels[0]).all(dim=0).tolist())))
        opening = self._decode(memory, inputs[:1, :shared].expand(rows, -1), use_cache=True)
        opening.past_key_values.batch_repeat_interleave(kinds)
        endings = self._decode(
            (memory[0].repeat_interleave(kinds, dim=0), memory[1].repeat_interleave(kinds, dim=0)),
            inputs[:, shared:].repeat(rows, 1),
            past_key_values=opening.past_key_values,
        )
        common = _log_likelihood(opening.logits, labels[:1, :shared].expand(rows, -1))
        own = _log_likelihood(endings.logits, labels[:, shared:].repeat(rows, 1)).view(rows, kinds)
        return torch.cat([literal[:, None], common[:, None] + own], dim=1)

    def _teacher_forced(self, targets: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        labels = pad([self.prompts.target(target) for target in targets], _IGNORED, self.device)
        # mBART starts its decoder with the language code and T5 with padding; each model knows its own.
        return labels, self.model.prepare_decoder_input_ids_from_labels(labels=labels)

    def _decode(self, memory: Memory, inputs: torch.Tensor, **options: object) -> Any:
        states, mask = memory
        return self.model(encoder_outputs=(states,), attention_mask=mask, decoder_input_ids=inputs, **options)


def _log_likelihood(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
    return -losses.view(labels.shape).sum(dim=1)
