"""One retraining from end to end. Until its last step, nothing that a running model reads is touched."""

import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import RETRAINING_VERDICTS
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL, Registry
from jointedi_core.policy import Policy
from jointedi_core.scorer import Scorer
from jointedi_core.settings import Device
from jointedi_training.progress import Say, console
from jointedi_training.retraining.gate import run_gate
from jointedi_training.retraining.report import Report
from jointedi_training.retraining.verdict_split import VerdictSplit, split_verdicts

# With fewer on either side, no gain could stand out from noise.
_FEWEST_EACH_SIDE = 5
_FEWEST_VERDICTS = 40


class Retrainer:
    """`run` blocks for minutes, and raises JointEDIError if another is under way or verdicts are too few."""

    def __init__(
        self, store: FeedbackStore, registry: Registry, policy: Policy, device: Device, say: Say = console.log
    ) -> None:
        self._store = store
        self._registry = registry
        self._policy = policy
        self._device = device
        self._say = say

    def is_due(self, after_verdicts: int, after_hours: float) -> bool:
        database = self._store.database
        if database.fact("retrained_at") is None:
            database.set_fact("retrained_at", time.time())
        new, _ = self._store.since(database.fact("retrained_up_to") or 0)
        overdue = new > 0 and time.time() - database.fact("retrained_at") >= after_hours * 3600
        return new >= after_verdicts or (overdue and self._store.since(0)[0] >= _FEWEST_VERDICTS)

    def run(self, lexicon: Lexicon, *, promote: bool) -> Report:
        """The challenger joins the registry. One that the gate refuses stays there until the next run."""
        work = self._registry.folder / "retraining"
        work.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(work.with_suffix(".lock")).acquire(blocking=False)
        except Timeout:
            raise JointEDIError(f"Another retraining is under way in {work.parent}; wait for it.") from None
        with lock:
            # What a killed run left.
            shutil.rmtree(work, ignore_errors=True)
            serving = self._registry.in_service()
            _, reached = self._store.since(0)
            split = split_verdicts(self._store.agreed(RETRAINING_VERDICTS), lexicon)
            if min(len(split.train), len(split.held_out)) < _FEWEST_EACH_SIDE:
                self._note_attempt(reached)
                count = len(split.train) + len(split.held_out)
                raise JointEDIError(
                    f"{self._store.database.path} has too few agreed verdicts on terms ({count}); "
                    "review about 200 flags, or give --broker to read the topic. "
                    "A repeated sentence counts once, and a span that is no term of the lexicon does not count."
                )
            report = self._train_and_judge(self._registry.folder_of(serving), split, lexicon, work / "challenger")
            report.write(self._registry)
            self._discard_refused()
            self._registry.add(work / "challenger")
            shutil.rmtree(work)
            self._note_attempt(reached)
            if report.passed and promote:
                self._registry.promote(report.candidate, replacing=serving)
        return report

    def _discard_refused(self) -> None:
        for _, version in self._registry.versions():
            if (report := Report.read(self._registry, version)) and not report.passed:
                self._registry.discard(version)

    def _origin_of(self, version: str) -> Scorer | None:
        """Where a line of retrainings began, if `version` came of one."""
        origin = version
        while report := Report.read(self._registry, origin):
            origin = report.parent
        folder = self._registry.find(origin)
        return load_scorer(folder) if folder and origin != version else None

    def _note_attempt(self, serial: int) -> None:
        self._store.database.set_fact("retrained_up_to", serial)
        self._store.database.set_fact("retrained_at", time.time())

    def _train_and_judge(self, parent: Path, split: VerdictSplit, lexicon: Lexicon, out: Path) -> Report:
        # torch takes seconds to import, which a refusal need not wait for.
        from jointedi_core.models.torch_support import choose_device
        from jointedi_training.retraining.tuning import draw_replay, tune

        manifest = Manifest.read(parent)
        if manifest.architecture != "compact":
            raise JointEDIError("Only a compact model can be retrained; see `jointedi models rollback`.")
        if manifest.format_version < 3:
            # The store still has the verdicts that it learnt from, so nothing is lost.
            self._say(f"{manifest.version} is in an older format, so the challenger starts from the bundled model")
            parent = BUNDLED_MODEL
        replay = draw_replay(split.train)
        tune(parent, split.train, replay, out, choose_device(self._device), self._say)
        self._say("Putting the challenger through the gate")
        before, after = (Detector(load_scorer(folder), lexicon, self._policy) for folder in (parent, out))
        return Report(
            candidate=after.scorer.version,
            parent=before.scorer.version,
            checks=run_gate(before, after, split.held_out, self._origin_of(before.scorer.version)),
            finished_at=datetime.now(UTC),
            trained_on=len(split.train),
            held_out=len(split.held_out),
            replayed=len(replay),
        )
