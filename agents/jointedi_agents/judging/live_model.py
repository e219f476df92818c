"""The model in service and its adjustment to verdicts, followed while an agent or a worker runs."""

from collections.abc import Sequence
from pathlib import Path
from threading import Thread, main_thread

from jointedi_agents.service.logs import log
from jointedi_core.adjusting.adjustment import adjusted
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.onnx_runner import network_threads
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.loading import chosen_adjustment, chosen_folder, load_scorer
from jointedi_core.models.local import LocalScorer
from jointedi_core.scorer import Candidate, Judgement
from jointedi_core.settings import ModelSettings

_CHECK_SECONDS = 1


class LiveModel:
    """A Scorer. The old model answers until the new one has loaded, and finishes the batch that it began."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._folder = chosen_folder(settings)
        self._model = self._load(self._folder)
        self._scorer = self._adjusted(self._model)
        self._problem = ""
        network_threads()
        if settings.model is None:
            # A daemon that is loading a model when Python ends would abort the process.
            Thread(target=self._follow, daemon=False).start()

    @property
    def version(self) -> str:
        return self._scorer.version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return self._scorer.score(candidates)

    def _load(self, folder: Path) -> LocalScorer:
        device, lexicon = self._settings.device, Lexicon.packaged()
        scorer = load_scorer(folder, device, compiled=self._settings.compile, backbones=self._settings.backbones)
        if isinstance(scorer, CompactScorer):
            scorer.prepare_meanings(lexicon.entries, f"{lexicon.version}-{device}")
        return scorer

    def _adjusted(self, model: LocalScorer) -> LocalScorer:
        return adjusted(model, chosen_adjustment(self._settings, model.manifest))

    def _follow(self) -> None:
        while True:
            main_thread().join(_CHECK_SECONDS)
            if not main_thread().is_alive():
                return
            self._check()

    def _check(self) -> None:
        try:
            if (folder := chosen_folder(self._settings)) != self._folder:
                self._model, self._folder = self._load(folder), folder
            if (scorer := self._adjusted(self._model)).version != self.version:
                self._scorer = scorer
                log.info("Model in service", model_version=self.version)
            self._problem = ""
        except (JointEDIError, OSError) as problem:
            # Once Python is ending, the model's threads take no more work, and that is no fault of the model.
            if str(problem) != self._problem and main_thread().is_alive():
                log.error("The model in service does not load; keeping the last good one", problem=str(problem))
            self._problem = str(problem)
