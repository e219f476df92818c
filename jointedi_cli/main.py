"""The entry point: every failure that a user can fix ends as one line."""

import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from jointedi_cli.commands import (
    bench,
    canary,
    classify,
    dead,
    demo,
    doctor,
    evaluate,
    feedback,
    lexicon,
    models,
    produce,
    retrain,
    review,
    run,
    scan,
    tail,
    topics,
    train,
    worker,
)
from jointedi_cli.options import with_settings
from jointedi_cli.output import complain
from jointedi_core.errors import JointEDIError, UsageError

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "scan": scan.scan,
    "classify": classify.classify,
    "run": run.run,
    "worker": worker.worker,
    "topics": topics.topics,
    "produce": produce.produce,
    "tail": tail.tail,
    "canary": canary.canary,
    "doctor": doctor.doctor,
    "review": review.review,
    "retrain": retrain.retrain,
    "train": train.train,
    "eval": evaluate.evaluate,
    "bench": bench.bench,
}
_GROUPS = {"lexicon": lexicon, "feedback": feedback, "models": models, "dead": dead}

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
for name, command in _COMMANDS.items():
    app.command(name)(with_settings(command))
for group_name, module in _GROUPS.items():
    group = typer.Typer(help=module.__doc__, rich_markup_mode=None)
    for name, command in module.COMMANDS.items():
        group.command(name)(with_settings(command))
    app.add_typer(group, name=group_name)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Finds euphemisms and coded terms in English and Chinese posts."""
    if show_version or not context.invoked_subcommand:
        print(version("jointedi") if show_version else context.get_help())
        raise typer.Exit


def main() -> None:
    # A terminal that cannot show Chinese is no reason to fail.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = app(prog_name="jointedi", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        complain(error.format_message().rstrip(".") + "; see --help.")
        status = _MISUSED
    except JointEDIError as error:
        complain(str(error))
        status = _MISUSED if isinstance(error, UsageError) else _FAILED
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except BrokenPipeError:
        # As after `| head`. Without this, Python complains again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _FAILED
    except ModuleNotFoundError as error:
        complain(f'This command needs {error.name}; run `pip install ".[train]"` in a clone of JointEDI.')
        status = _FAILED
    except OSError as error:
        complain(f"{error.filename or 'The system'}: {error.strerror or error}; check the path, rights and free space.")
        status = _FAILED
    sys.exit(status)
