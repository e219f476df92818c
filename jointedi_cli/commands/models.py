"""List, show, promote and roll back models."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from jointedi_cli.output import printable
from jointedi_core.settings import StateSettings


def list_models(state: StateSettings) -> None:
    """List the versions, oldest first, and mark the one in service."""
    from jointedi_core.models.manifest import Manifest
    from jointedi_core.models.registry import BUNDLED, Registry

    registry = Registry(state.state_dir)
    serving = registry.in_service()
    for added, name in [(BUNDLED, BUNDLED), *((f"{when:%Y-%m-%d %H:%M} UTC", v) for when, v in registry.versions())]:
        manifest = Manifest.read(registry.folder_of(name))
        mark = "in service" if name == serving else ""
        print(printable(f"{manifest.version}  {added:<20}  {mark:<10}  from {manifest.parent}"))


def show(
    state: StateSettings,
    version: Annotated[str | None, typer.Argument(help="The one in service unless given.")] = None,
) -> None:
    """Show a version's origin and thresholds, and its gate's report."""
    from jointedi_core.models.manifest import Manifest
    from jointedi_core.models.registry import Registry
    from jointedi_training.retraining.report import Report

    registry = Registry(state.state_dir)
    report = Report.read(registry, version) if version else None
    # A refused candidate leaves its report alone.
    if report and not report.passed and not registry.find(report.candidate):
        print(report)
        return
    folder = registry.folder_of(version or registry.in_service())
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


def promote(
    version: Annotated[str, typer.Argument(help="A version, a model folder, or `bundled`.")], state: StateSettings
) -> None:
    """Put a model into service, with no gate. Running agents and workers switch by themselves."""
    from jointedi_core.models.loading import load_scorer
    from jointedi_core.models.registry import Registry

    registry = Registry(state.state_dir)
    is_outside = not registry.find(version) and Path(version).is_dir()
    # What does not load must not reach the agents.
    load_scorer(Path(version) if is_outside else registry.folder_of(version))
    registry.promote(registry.add(Path(version)) if is_outside else version)
    print(f"In service: {registry.in_service()}")


def rollback(state: StateSettings) -> None:
    """Undo the last promotion."""
    from jointedi_core.models.registry import Registry

    print(f"In service: {Registry(state.state_dir).roll_back()}")


COMMANDS: dict[str, Callable[..., None]] = {"list": list_models, "show": show, "promote": promote, "rollback": rollback}
