"""The pipeline of a running service: with its cache, and following the lexicon file and the model in service."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.live_lexicon import LiveLexicon
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.judging.scorers import open_model, with_cache
from jointedi_agents.service.metrics import show_version
from jointedi_core.detector import Detector
from jointedi_core.errors import ScorerUnavailable
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.pipeline import Pipeline
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, ModelSettings
from jointedi_core.text.languages import load_detector


@dataclass(frozen=True)
class JudgingSettings:
    """All that decides what is flagged, and where the model runs."""

    lexicon: LexiconSettings = field(default_factory=LexiconSettings)
    policy: Policy = field(default_factory=Policy)
    model: ModelSettings = field(default_factory=ModelSettings)
    remote: RemoteSettings = field(default_factory=RemoteSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)


class LivePipeline:
    """Call `lexicon.check` about once a second. The model is followed by a thread of its own."""

    def __init__(self, settings: JudgingSettings, prepare: Callable[[Lexicon], object] = lambda _: None) -> None:
        """`prepare` runs before each lexicon goes live, and may refuse it with a JointEDIError."""
        self._policy = settings.policy
        self.scorer = with_cache(open_model(settings.model, settings.remote), settings.cache)
        # A wrong token stops the start. A worker that is not up yet does not.
        with suppress(ScorerUnavailable):
            show_version("model", self.scorer.version)
        self.lexicon = LiveLexicon(settings.lexicon, partial(_make_ready, prepare))
        self._policy.check_names(self.lexicon.current)

    def current(self, sample_share: float = 0) -> Pipeline:
        """Use one for a whole batch, so that one lexicon judges it."""
        return Pipeline(Detector(self.scorer, self.lexicon.current, self._policy), sample_share)


def _make_ready(prepare: Callable[[Lexicon], object], lexicon: Lexicon) -> None:
    prepare(lexicon)
    lexicon.matcher.warm_up()
    load_detector()


def favour_short_waits(thread_turn_seconds: float) -> None:
    """For a service to call once it has started up. Shorter turns cost throughput."""
    # A batch needs Python's lock a dozen times, and beside a busy thread waits a turn for each; by default 5 ms.
    sys.setswitchinterval(thread_turn_seconds)
    # The tokenizer's own threads would spin between small batches, on the cores that the model needs.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # Or a full collection would go through the lexicon and the dictionaries while posts wait.
    gc.freeze()
