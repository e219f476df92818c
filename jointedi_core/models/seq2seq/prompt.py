"""The paper's prompt and targets, as tokens."""

from typing import Any

from jointedi_core.categories import LITERAL
from jointedi_core.scorer import Candidate

_INSTRUCTION = "Task: Euphemism Detection and Identification\nSentence: "
_MBART_LANGUAGE = {"en": "en_XX", "zh": "zh_CN"}
_SPECIAL_TOKENS = 2


def prompt(before: str, term: str, after: str) -> str:
    return f"{_INSTRUCTION}{before}<{term}>{after}"


def joint_target(label: str) -> str:
    return f"Target: (Euphemism Label: {int(label != LITERAL)}, Class Label: {label})"


def detection_target(label: str) -> str:
    return f"Target: (Euphemism Label: {int(label != LITERAL)})"


def identification_target(label: str) -> str:
    return f"Target: (Class Label: {label})"


class PromptEncoder:
    def __init__(self, tokenizer: Any, max_tokens: int) -> None:
        self.tokenizer = tokenizer
        self._max_tokens = max_tokens
        self._names_languages = hasattr(tokenizer, "src_lang")
        if self._names_languages:
            # The targets are English whatever the post's language.
            tokenizer.tgt_lang = _MBART_LANGUAGE["en"]

    def source(self, candidate: Candidate) -> list[int]:
        """Cuts both ends of the sentence, as cutting its tail alone can lose the term."""
        if self._names_languages:
            self.tokenizer.src_lang = _MBART_LANGUAGE[candidate.language]
        room = self._max_tokens - len(self._offsets(prompt("", candidate.term, ""))) - _SPECIAL_TOKENS
        side = max(1, room // 2)
        before, after = candidate.before, candidate.after
        if len(offsets := self._offsets(before)) > side:
            before = before[offsets[-side][0] :]
        if len(offsets := self._offsets(after)) > side:
            after = after[: offsets[side - 1][1]]
        text = prompt(before, candidate.term, after)
        return list(self.tokenizer(text, truncation=True, max_length=self._max_tokens)["input_ids"])

    def target(self, text: str) -> list[int]:
        return list(self.tokenizer(text_target=text)["input_ids"])

    def _offsets(self, text: str) -> list[tuple[int, int]]:
        return self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
