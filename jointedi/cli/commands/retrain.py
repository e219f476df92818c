import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

import typer
from pydantic import Field

from jointedi.cli.commands.feedback import current_store
from jointedi.cli.stopping import exit_on_sigterm
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.service.settings import MetricsSettings
from jointedi_core.errors import JointEDIError
from jointedi_core.policy import Policy
from jointedi_core.settings import Device, LexiconSettings, Settings, StoreSettings

if TYPE_CHECKING:
    from jointedi_training.retraining.report import Report

_REFUSED = 4
_LOOK_SECONDS = 2
_LONGEST_RUN_SECONDS = 2 * 3600
_REST_AFTER_FAILURE_SECONDS = 600


class RetrainSettings(Settings):
    promote: bool = Field(False, description="Put a challenger that passes the gate into service.")
    watch: bool = Field(False, description="Follow the feedback topic, and retrain whenever it is due.")
    after_verdicts: int = Field(200, ge=1, description="With --watch, retrain after this many new verdicts.")
    after_hours: float = Field(24, gt=0, description="With --watch, retrain this often if there is any new verdict.")
    device: Device = Field("auto", description="Where to train.")


def retrain(
    options: RetrainSettings,
    state: StoreSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    lexicon: LexiconSettings,
    policy: Policy,
    metrics: MetricsSettings,
) -> None:
    """Tune the model in service on moderators' verdicts, and put the result through the gate."""
    # Beside a busy agent, torch's threads would spend their time spinning for each other. It reads this at import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from jointedi_agents.service.logs import configure_logs, log
    from jointedi_core.feedback.store import open_store
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.registry import Registry
    from jointedi_training.progress import console
    from jointedi_training.retraining.retrainer import Retrainer

    policy.check_names(load_lexicon(lexicon))
    store = open_store(state) if options.watch else current_store(state, kafka, topics)
    registry = Registry(state.state_dir)
    say = (lambda step: log.info(step)) if options.watch else console.log
    retrainer = Retrainer(store, registry, policy, options.device, say)

    def run() -> "Report":
        # The same verdicts would only bring back the model that someone has just taken out.
        held = options.watch and registry.was_rolled_back()
        if held and options.promote:
            log.warning("After a rollback nothing goes live by itself, until `jointedi models promote`")
        return retrainer.run(load_lexicon(lexicon), promote=options.promote and not held)

    if options.watch:
        from jointedi_agents.kafka.feedback import catch_up, follow_feedback
        from jointedi_agents.service.probes import serve_probes
        from jointedi_core.models.torch_support import choose_device

        # A missing library or GPU must stop the start, and not the first retraining.
        choose_device(options.device)
        configure_logs()
        serve_probes(metrics)
        catch_up(kafka, topics.feedback_topic, store.add)
        follow_feedback(kafka, topics.feedback_topic, store.add)
        _watch(lambda: retrainer.is_due(options.after_verdicts, options.after_hours), run)
    print(report := run())
    if not report.passed:
        print(f"It is kept until the next run. Try it: jointedi compare --candidate-model {report.candidate} FILE")
        raise typer.Exit(_REFUSED)
    print("It is in service." if options.promote else f"Promote it: jointedi models promote {report.candidate}")


def _watch(is_due: Callable[[], bool], run: Callable[[], "Report"]) -> NoReturn:
    from jointedi_agents.service.logs import log
    from jointedi_agents.service.metrics import RETRAININGS
    from jointedi_agents.service.probes import HEALTH

    exit_on_sigterm()
    results = {result: RETRAININGS.labels(result) for result in ("passed", "refused", "failed")}
    HEALTH.started = True
    log.info("Watching for verdicts")
    while True:
        pause = _LOOK_SECONDS
        HEALTH.beat(quiet_for=_LONGEST_RUN_SECONDS)
        try:
            if is_due():
                log.info("Retraining")
                report = run()
                results["passed" if report.passed else "refused"].inc()
                log.info("Retrained", candidate=report.candidate, passed=report.passed, report=str(report))
        except JointEDIError as problem:
            results["failed"].inc()
            log.error("Retraining failed; the model in service stays", cause=str(problem))
            pause = _REST_AFTER_FAILURE_SECONDS
        time.sleep(pause)
