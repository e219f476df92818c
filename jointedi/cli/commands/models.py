"""List, show, promote and roll back models, and adjust them to verdicts."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from jointedi.cli.output import printable
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_core.errors import JointEDIError, UsageError
from jointedi_core.settings import LexiconSettings, ModelSettings, StateSettings, StoreSettings


def list_models(state: StateSettings) -> None:
    """List the versions, oldest first, and mark the one in service."""
    from jointedi.cli.adjustment_output import print_adjustments
    from jointedi_core.models.manifest import Manifest
    from jointedi_core.models.registry import BUNDLED, Registry
    from jointedi_training.retraining.report import Report

    registry = Registry(state.state_dir)
    serving = registry.in_service()
    for added, name in [(BUNDLED, BUNDLED), *((f"{when:%Y-%m-%d %H:%M} UTC", v) for when, v in registry.versions())]:
        manifest = Manifest.read(registry.folder_of(name))
        report = Report.read(registry, name)
        mark = "in service" if name == serving else "refused" if report and not report.passed else ""
        print(printable(f"{manifest.version}  {added:<20}  {mark:<10}  from {manifest.parent}"))
    print_adjustments(registry)


def show(
    state: StateSettings,
    version: Annotated[str | None, typer.Argument(help="The one in service unless given.")] = None,
) -> None:
    """Show a version's origin, its thresholds, its gate's report, and what verdicts changed."""
    from jointedi.cli.adjustment_output import ON_HOLD, print_adjustment
    from jointedi_core.adjusting.versions import Adjustments, model_of
    from jointedi_core.models.loading import chosen_adjustment
    from jointedi_core.models.manifest import Manifest
    from jointedi_core.models.registry import Registry
    from jointedi_training.retraining.report import Report

    registry = Registry(state.state_dir)
    report = Report.read(registry, version) if version else None
    # Of an earlier refused challenger, only the report is left.
    if report and not report.passed and not registry.find(report.candidate):
        print(report)
        return
    folder = registry.folder_of(model_of(version or registry.in_service()))
    manifest = Manifest.read(folder)
    thresholds = (f"{language} {each.threshold}" for language, each in manifest.calibration["stream"].items())
    lines = [f"{manifest.version}, from {manifest.parent}, in {folder}", f"Thresholds: {', '.join(thresholds)}"]
    lines += (
        f"Learnt from {data.name}: {data.rows:,} rows, labelled by {data.labelled_by}; {data.licence}"
        for data in manifest.training_data
    )
    lines += (f"{name}: {score}" for name, score in manifest.scores.items())
    print("\n".join(map(printable, lines)))
    if report := Report.read(registry, manifest.version):
        print(f"\n{report}")
    adjustment = chosen_adjustment(ModelSettings(state_dir=state.state_dir, model=version), manifest)
    print()
    if adjustment and adjustment.shifts:
        print_adjustment(adjustment)
    else:
        print(f"{manifest.version} has no offsets from verdicts.")
    if Adjustments(registry).is_on_hold():
        print(ON_HOLD)


def promote(
    version: Annotated[str, typer.Argument(help="A version, a model folder, or `bundled`.")], state: StateSettings
) -> None:
    """Put a model into service, with no gate. Running agents and workers switch by themselves."""
    from jointedi.cli.adjustment_output import ON_HOLD
    from jointedi_core.adjusting.adjuster import model_in_service
    from jointedi_core.adjusting.versions import Adjustments, model_of
    from jointedi_core.models.loading import load_scorer
    from jointedi_core.models.registry import Registry

    registry = Registry(state.state_dir)
    if model_of(version) != version:
        adjustment = Adjustments(registry).read(version)
        if adjustment.model != model_in_service(registry):
            raise JointEDIError(f"{version} adjusts a model that is not in service; promote {adjustment.model} first.")
        Adjustments(registry).hold_at(adjustment)
        print(f"In service: {version}\n{ON_HOLD}")
        return
    is_outside = not registry.find(version) and Path(version).is_dir()
    # What does not load must not reach the agents.
    load_scorer(Path(version) if is_outside else registry.folder_of(version))
    registry.promote(registry.add(Path(version)) if is_outside else version)
    print(f"In service: {registry.in_service()}")


def rollback(
    state: StateSettings,
    verdicts: Annotated[bool, typer.Option("--verdicts", help="Undo the last adjustment to verdicts instead.")] = False,
) -> None:
    """Undo the last promotion."""
    from jointedi.cli.adjustment_output import ON_HOLD
    from jointedi_core.adjusting.adjuster import model_in_service
    from jointedi_core.adjusting.versions import Adjustments
    from jointedi_core.models.registry import Registry

    registry = Registry(state.state_dir)
    if verdicts:
        print(f"In service: {Adjustments(registry).roll_back(model_in_service(registry))}\n{ON_HOLD}")
    else:
        print(f"In service: {registry.roll_back()}")


def adjust(
    store: StoreSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    lexicon: LexiconSettings,
    resume: Annotated[bool, typer.Option("--resume", help="End the hold that follows a rollback or --off.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Take every offset out of service, and hold.")] = False,
) -> None:
    """Fit each term's score to the verdicts now, as a running desk does by itself."""
    from jointedi.cli.adjustment_output import ON_HOLD, print_refit
    from jointedi.cli.commands.feedback import current_store, no_store
    from jointedi_core.adjusting.adjuster import Adjuster, model_in_service
    from jointedi_core.adjusting.adjustment import Adjustment
    from jointedi_core.adjusting.versions import Adjustments
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.registry import Registry

    if resume and off:
        raise UsageError("Give either --resume or --off.")
    registry = Registry(store.state_dir)
    if off:
        Adjustments(registry).hold_at(unadjusted := Adjustment(model=model_in_service(registry)))
        print(f"In service: {unadjusted.version}\n{ON_HOLD}")
        return
    if resume:
        Adjustments(registry).resume()
    # A new, empty store would take every offset out of service.
    if not (store.store_path.exists() or kafka.is_given):
        if not resume:
            raise no_store(store)
        print("The hold has ended. The desk goes on adjusting.")
        return
    database = current_store(store, kafka, topics).database
    print_refit(Adjuster(database, registry, lambda: load_lexicon(lexicon)).refit())


COMMANDS: dict[str, Callable[..., None]] = {
    "list": list_models,
    "show": show,
    "promote": promote,
    "rollback": rollback,
    "adjust": adjust,
}
