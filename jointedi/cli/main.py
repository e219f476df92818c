"""The entry point: every failure that a user can fix ends as one line."""

import os
import sys
from typing import Annotated

import typer

from jointedi.cli.catalogue import Catalogue
from jointedi.cli.output import complain
from jointedi_core.errors import JointEDIError, UsageError

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130

app = typer.Typer(cls=Catalogue, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Finds euphemisms and coded terms in English and Chinese posts."""
    if show_version or not context.invoked_subcommand:
        from importlib.metadata import version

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
