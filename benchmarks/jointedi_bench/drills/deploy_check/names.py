"""The metrics and settings that deploy/ names must exist."""

import re
from collections.abc import Collection
from pathlib import Path

from jointedi_agents.service.metrics import metric_names

# `jointedi_flag_raised` and its like are Osprey's actions, and no metrics.
_METRIC = re.compile(r"\bjointedi_(?!flag_)[a-z_]+\b")
_SETTING = re.compile(r"\bJOINTEDI_([A-Z_]+)\b")


def unknown_names(deploy: Path, settings: Collection[str]) -> list[str]:
    text = "\n".join(path.read_text() for path in deploy.rglob("*") if path.is_file() and path.name != ".env")
    metrics = {name for name in _METRIC.findall(text) if name not in metric_names()}
    return sorted(metrics | {f"JOINTEDI_{name}" for name in _SETTING.findall(text) if name.lower() not in settings})
