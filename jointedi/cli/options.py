"""A command names the settings groups that it takes. Their fields become its options.

The command line goes before JOINTEDI_* variables, and those before the TOML file.
"""

import difflib
import inspect
import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import AliasChoices, ValidationError
from pydantic.fields import FieldInfo

from jointedi_core.errors import UsageError
from jointedi_core.settings import Settings

_DEFAULT_CONFIG = Path("jointedi.toml")
_CONFIG_FORMAT = 1
_CONFIG_HELP = "A TOML file of settings; jointedi.toml if there is one."


def with_settings(command: Callable[..., None], all_keys: Callable[[], set[str]]) -> Callable[..., None]:
    """`all_keys` gives those of every command, since one file serves them all. It is slow."""
    groups = _groups(command)
    fields = {keys[0]: (keys, field) for group in groups.values() for keys, field in _fields(group)}

    def run(config: Path | None, **given: Any) -> None:
        from_file = _read_config(config)
        if from_file.keys() - keys_of(command):
            _check_keys(from_file, all_keys(), config or _DEFAULT_CONFIG)
        options = {key: given.pop(_parameter_name(key)) for key in fields}
        command(**given, **{name: _build(group, options, from_file) for name, group in groups.items()})

    config = Annotated[Path | None, typer.Option("--config", envvar="JOINTEDI_CONFIG", help=_CONFIG_HELP)]
    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *(parameter for name, parameter in inspect.signature(command).parameters.items() if name not in groups),
            *(_keyword(_parameter_name(key), _option(*option)) for key, option in fields.items()),
            _keyword("config", config),
        ]
    )
    run.__annotations__, run.__doc__ = {}, command.__doc__
    return run


def keys_of(command: Callable[..., None]) -> set[str]:
    return {key for group in _groups(command).values() for keys, _ in _fields(group) for key in keys}


def _groups(command: Callable[..., None]) -> dict[str, type[Settings]]:
    parameters = inspect.signature(command).parameters
    return {name: parameter.annotation for name, parameter in parameters.items() if _is_group(parameter.annotation)}


def _is_group(annotation: object) -> bool:
    return get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Settings)


def _fields(group: type[Settings]) -> Iterator[tuple[list[str], FieldInfo]]:
    """Each with its keys, of which the first outranks the others."""
    for name, field in group.model_fields.items():
        aliases = field.validation_alias
        yield list(map(str, aliases.choices)) if isinstance(aliases, AliasChoices) else [field.alias or name], field


def _parameter_name(key: str) -> str:
    # "from" is a keyword.
    return f"option_{key}"


def _keyword(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _option(keys: list[str], field: FieldInfo) -> object:
    """Values stay strings here. pydantic converts them, wherever they came from."""
    kinds = (field.annotation, *get_args(field.annotation))
    choices = next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())
    text = field.description or ""
    if field.annotation is bool:
        return Annotated[bool | None, typer.Option(*map(_flag, keys), help=text, show_default=False)]
    if choices:
        text += f" One of: {', '.join(choices)}."
    repeats = get_origin(field.annotation) in (list, dict)
    if repeats:
        text += " May be repeated."
    metavar = "PATH" if Path in kinds else "N" if int in kinds or float in kinds else "TEXT"
    if isinstance(field.default, str | int | float):
        text += f" [default: {field.default}]"
    option = typer.Option(*map(_flag, keys), help=text, metavar=metavar, show_default=False)
    return Annotated[list[str] | None, option] if repeats else Annotated[str | None, option]


def _read_config(path: Path | None) -> dict[str, Any]:
    if path is None and not _DEFAULT_CONFIG.is_file():
        return {}
    path = path or _DEFAULT_CONFIG
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path} ({error.strerror}); check --config.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8 ({error}); mend it.") from None
    values = {key.lower().replace("-", "_"): value for key, value in written.items()}
    if values.pop("format_version", _CONFIG_FORMAT) != _CONFIG_FORMAT:
        raise UsageError(f"{path} is not in settings format {_CONFIG_FORMAT}; upgrade JointEDI to read it.")
    return values


def _check_keys(values: dict[str, Any], known: set[str], path: Path) -> None:
    for key in sorted(values.keys() - known):
        close = difflib.get_close_matches(key, known, 1)
        raise UsageError(f"{path} has no setting {key}; {f'did you mean {close[0]}?' if close else 'see --help.'}")


def _build(group: type[Settings], options: dict[str, Any], from_file: dict[str, Any]) -> Settings:
    values, origins = {}, {}
    fields = {keys[0]: (keys, field) for keys, field in _fields(group)}
    for key, (keys, field) in fields.items():
        layers = [(_flag(key), options[key] or None)]
        for name in keys:
            variable = f"JOINTEDI_{name.upper()}"
            layers += (
                (variable, os.environ.get(variable) or None),
                (f"{name} in the settings file", from_file.get(name)),
            )
        for origin, value in layers:
            if value is not None:
                values[key], origins[key] = _shaped(value, field), origin
                break
    try:
        return group.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        key = str(first["loc"][0]) if first["loc"] else ""
        if first["type"] == "string_pattern_mismatch":
            reason = f"it is not of the right form ({fields[key][1].description})"
        raise UsageError(f"Bad {origins.get(key, 'settings')}: {reason}.") from None


def _shaped(value: Any, field: FieldInfo) -> Any:
    """In a variable, a list has commas between its items, and a table is a list of name=value."""
    kind = get_origin(field.annotation)
    if kind in (list, dict) and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    if kind is dict and isinstance(value, list):
        return {name.strip(): number for name, _, number in (str(item).partition("=") for item in value)}
    return value
