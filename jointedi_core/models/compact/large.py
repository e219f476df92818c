"""`--model large`: the bundled model settles what is clear, and asks its teachers too about the rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.errors import JointEDIError
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.scorer import CompactScorer, LanguageModel, Runner
from jointedi_core.models.local import LocalScorer, Logits
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import A_CHECK, Candidate, Judgement, Scorer

# Outside these, a score or a risk is so far from any threshold that the teachers would hardly ever cross it.
_CLEARLY_NOT, _CLEARLY_SO = 0.05, 0.98


def adapter_path(folder: Path, language: Language) -> Path:
    return folder / f"adapter-{language}.safetensors"


class Escalating:
    """A Scorer that asks `careful` only where `quick` is in doubt. Every answer has the version of `careful`."""

    def __init__(self, quick: Scorer, careful: Scorer) -> None:
        self._quick = quick
        self._careful = careful

    @property
    def version(self) -> str:
        return self._careful.version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        first, version = self._quick.score(candidates), self.version
        doubtful = [place for place, judgement in enumerate(first) if _is_doubtful(candidates[place], judgement)]
        second = dict(zip(doubtful, self._careful.score([candidates[place] for place in doubtful]), strict=True))
        return [second.get(place) or replace(judgement, model_version=version) for place, judgement in enumerate(first)]


def _is_doubtful(candidate: Candidate, judgement: Judgement) -> bool:
    chances = [judgement.risk] if candidate.asks_risk else [judgement.score, judgement.score * judgement.risk]
    return candidate.listed_as == A_CHECK or any(_CLEARLY_NOT < chance < _CLEARLY_SO for chance in chances)


class MeanScorer(CompactScorer):
    """The mean of a teacher's outputs and the student's. The student alone reads the meanings."""

    def __init__(
        self, student: CompactScorer, teacher: Callable[[Language], LanguageModel], manifest: Manifest
    ) -> None:
        super().__init__(teacher, manifest, student.term_uses)
        self._student = student

    def use_outputs(self, candidates: Sequence[Candidate]) -> Logits:
        return (super().use_outputs(candidates) + self._student.use_outputs(candidates)) / 2

    def meaning_outputs(self, meanings: Sequence[str], language: Language) -> list[Logits]:
        return self._student.meaning_outputs(meanings, language)


class LargeScorer(LocalScorer):
    def __init__(
        self, student: CompactScorer, teacher: Callable[[Language], LanguageModel], manifest: Manifest
    ) -> None:
        if manifest.parent != student.version:
            raise JointEDIError(f"{manifest.version} goes with another release's model; use --model large.")
        super().__init__(manifest)
        self._student = student
        self.careful = MeanScorer(student, teacher, manifest)

    @classmethod
    def load(
        cls,
        student: CompactScorer,
        backbones: Path | None,
        folder: Path,
        manifest: Manifest,
        runner_for: Callable[[Path], Runner],
    ) -> "LargeScorer":
        """Loads both teachers now, so that no post waits for a download."""
        teachers = {each: _teacher(folder, manifest, backbones, runner_for, each) for each in LANGUAGES}
        return cls(student, teachers.__getitem__, manifest)

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return Escalating(self._student, self.careful).score(candidates)


def _teacher(
    folder: Path, manifest: Manifest, backbones: Path | None, runner_for: Callable[[Path], Runner], language: Language
) -> LanguageModel:
    """The backbone with its adapter merged in. Merging needs torch, so the result is kept in the cache folder."""
    merged = user_cache_path("jointedi", ensure_exists=True) / f"{manifest.version}-{language}"
    with FileLock(merged.with_suffix(".lock")):
        if not merged.exists():
            import torch

            from jointedi_core.models.compact.adapters import export_merged, whole_backbone

            unfinished = merged.with_suffix(".part")
            whole = whole_backbone(
                manifest.backbones[language], language, manifest.window, torch.device("cpu"), backbones
            )
            export_merged(*whole, adapter_path(folder, language), unfinished, language)
            unfinished.replace(merged)
    encoder = TokenEncoder.load(tokenizer_path(merged, language), manifest.window)
    return LanguageModel(encoder, runner_for(weights_path(merged, language)))
