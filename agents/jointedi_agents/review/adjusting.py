"""The desk keeps the scores adjusted to its verdicts."""

from functools import partial
from pathlib import Path
from threading import Thread, main_thread

from jointedi_agents.judging.live_pipeline import JudgingSettings
from jointedi_agents.service.logs import describe, log
from jointedi_core.adjusting.adjuster import Adjuster
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import Database
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.models.registry import Registry

_LOOK_SECONDS = 15
_REST_AFTER_FAILURE_SECONDS = 300


def keep_adjusting(store: Path, judging: JudgingSettings) -> None:
    """In a thread, with a connection of its own. Whatever goes wrong there, moderators work on."""
    adjuster = Adjuster(Database(store), Registry(judging.model.state_dir), partial(load_lexicon, judging.lexicon))

    def follow() -> None:
        pause = _LOOK_SECONDS
        while True:
            main_thread().join(pause)
            if not main_thread().is_alive():
                return
            pause = _LOOK_SECONDS if _refit_if_due(adjuster) else _REST_AFTER_FAILURE_SECONDS

    # Python waits for it at exit. A daemon thread that was then running the model would abort the process.
    Thread(target=follow, daemon=False).start()


def _refit_if_due(adjuster: Adjuster) -> bool:
    try:
        if adjuster.is_due() and ((refit := adjuster.refit()).result != "unchanged" or refit.fitted.doubted):
            figures = refit.fitted.model_dump(include={"verdicts", "gain", "doubted"})
            log.info("Refitted to verdicts", result=refit.result, model_version=refit.in_service, **figures)
    except Exception as error:
        # Once Python is ending, the model's threads take no more work.
        if main_thread().is_alive():
            cause = str(error) if isinstance(error, JointEDIError | OSError) else describe(error)
            log.error("Refitting to verdicts failed; the scores stay as they are", cause=cause)
        return False
    return True
