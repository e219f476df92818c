"""`make docs`: the pages that are generated from the code."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from jointedi.cli.main import app
from jointedi_agents.service.metrics import CATALOGUE
from jointedi_core.records import flag_json_schema


def generated_pages() -> dict[str, str]:
    schema = json.dumps(flag_json_schema(), indent=2) + "\n"
    return {"reference.md": "\n".join(_reference()) + "\n", "flag.schema.json": schema}


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from _commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]


def _reference() -> Iterator[str]:
    commands = dict(_commands(typer.main.get_command(app)))
    yield "# Reference\n\n<!-- Written by `make docs`. -->\n\n## Commands\n\n| command | does |\n| --- | --- |"
    users: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name, command in commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = [name, *(each.name.upper() if each.required else f"[{each.name.upper()}]" for each in arguments)]
        yield f"| `{' '.join(usage)}` | {command.help} |"
        for option in (each for each in command.params if each not in arguments):
            users["`, `".join(option.opts), option.help].append(name)
    yield "\n## Settings\n\nEach is also [a variable and a key in a file](operations.md#settings), but for"
    yield "`--post` and `--author`.\n\n| option | meaning | commands |\n| --- | --- | --- |"
    for (flag, meaning), names in sorted(users.items()):
        yield f"| `{flag}` | {meaning} | {'all' if len(names) == len(commands) else ', '.join(names)} |"
    yield "\n## Metrics\n\n| name | type | labels | meaning |\n| --- | --- | --- | --- |"
    for metric in CATALOGUE:
        (family,) = metric.describe()
        name = family.name + ("_total" if family.type == "counter" else "")
        yield f"| `{name}` | {family.type} | {', '.join(metric._labelnames)} | {family.documentation} |"


if __name__ == "__main__":
    for page, text in generated_pages().items():
        Path(sys.argv[1], page).write_text(text, encoding="utf-8")
