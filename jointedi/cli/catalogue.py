"""Every command, by who uses it. A command is imported only when it is asked for, so that the others cost no time."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import typer
from typer.core import TyperGroup

from jointedi.cli.options import keys_of, with_settings

SECTIONS = {
    "To try it out": ("demo", "scan", "classify"),
    "For platform engineers": (
        *("run", "worker", "serve", "forward", "refused"),
        *("topics", "produce", "tail", "dead", "canary", "doctor"),
    ),
    "For trust-and-safety teams": ("review", "watch", "feedback", "lexicon", "compare", "backfill"),
    "For those who keep the model": ("retrain", "models", "train", "eval", "bench"),
}
_NAMES = [name for names in SECTIONS.values() for name in names]
# `eval` is a word of Python's.
_MODULES = {"eval": "evaluate"}


class Catalogue(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return _NAMES

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _NAMES:
            # So that typer can suggest the nearest.
            self.commands = {name: _built(name) for name in _NAMES}
            return None
        return _built(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), _built(name).help) for name in names])


def _module(name: str) -> ModuleType:
    return import_module(f"jointedi.cli.commands.{_MODULES.get(name, name)}")


def _functions(name: str) -> dict[str, Callable[..., None]]:
    """A module has a function of its own name, or subcommands in COMMANDS."""
    module = _module(name)
    return getattr(module, "COMMANDS", None) or {name: getattr(module, _MODULES.get(name, name))}


def _built(name: str) -> Any:
    app = typer.Typer(name=name, help=_module(name).__doc__, rich_markup_mode=None, add_completion=False)
    for own_name, function in _functions(name).items():
        app.command(own_name)(with_settings(function, all_keys))
    return typer.main.get_command(app)


def all_keys() -> set[str]:
    return {key for name in _NAMES for function in _functions(name).values() for key in keys_of(function)}
