"""The tables of docs/speed.md, from `jointedi bench --json`."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from jointedi_bench.cluster import JOINTEDI, clean_environment
from jointedi_bench.figures.markdown import count, share, table, tenths
from jointedi_bench.figures.measuring import processor
from jointedi_bench.figures.subjects import Figures, Measured
from jointedi_core.categories import LANGUAGES
from jointedi_training.datasets.jsonl import data_file

SPEED = "speed"
_PARTS = ("stream", "serve", "commands")


def measure_speed(data: Path) -> Figures:
    """With default settings, whatever the environment and the state folder hold."""
    pools = [str(data_file(data, f"stream/pool-{language}.jsonl").resolve()) for language in LANGUAGES]
    command = [*JOINTEDI, "bench", *pools, "--json", *(f"--part={part}" for part in _PARTS)]
    with TemporaryDirectory() as empty:
        output = subprocess.check_output(command, cwd=empty, env=clean_environment(state_dir=empty))
    return json.loads(output) | {"processor": processor()}


def _with_spread(figure: Figures, shown: Callable[[float], str] = count) -> str:
    return f"{shown(figure['median'])} ({shown(figure['min'])}–{shown(figure['max'])})"


def stream(measured: Measured) -> str:
    speed = measured[SPEED]
    rates, ratios = speed["posts_per_second"], speed["ratios"]
    rows = [
        ["JointEDI", _with_spread(rates["jointedi"]), _with_spread(ratios["vs_passthrough"], share)],
        [
            "with every answer cached",
            _with_spread(rates["cached"]),
            _with_spread(ratios["cached_vs_passthrough"], share),
        ],
        ["stock Faust, with no model", _with_spread(rates["passthrough"]), ""],
    ]
    return table(["median (least–most)", "posts a second", "of stock Faust's rate"], rows)


def setting(measured: Measured) -> str:
    speed = measured[SPEED]
    cells = {
        "processor": speed["processor"],
        "cores": count(speed["cores"]),
        "runs": count(speed["posts_per_second"]["jointedi"]["repeats"]),
        "posts": count(speed["posts"]),
        "candidates a post": share(speed["candidates_per_post"]),
        "flags a post": share(speed["flags_per_post"]),
        "the agent's peak memory, MB": count(speed["memory"]["peak_mb"]),
    }
    return table(list(cells), [list(cells.values())])


def stages(measured: Measured) -> str:
    times = measured[SPEED]["processor_us_per_post"]
    runs = {"jointedi": "JointEDI", "cached": "with every answer cached", "passthrough": "stock Faust"}
    rows = (
        [stage.replace("_", " "), *(count(times[run][stage]["median"]) if stage in times[run] else "" for run in runs)]
        for stage in times["jointedi"]
    )
    return table(["µs of processor time a post", *runs.values()], rows)


def latency(measured: Measured) -> str:
    waits, served = measured[SPEED]["latency_ms"], measured[SPEED]["serve"]
    cases = {
        "from post to flag, with even keys": waits["even_keys"],
        "from post to flag, with one key": waits["one_key"],
        "`serve`, one post a request": served["ms_at_half_load"],
    }
    rows = ([title, count(each["p50"]), count(each["p99"])] for title, each in cases.items())
    return table(["ms at half load", "median", "99th percentile"], rows)


def serve(measured: Measured) -> str:
    rates = [count(measured[SPEED]["serve"][f"{kind}_posts_per_second"]) for kind in ("single", "batched")]
    return table(["`serve`", "one post a request", "in batches"], [["posts a second", *rates]])


def commands(measured: Measured) -> str:
    seconds = dict(measured[SPEED]["command_seconds"])
    loads = {
        "one_post_en": "one English post",
        "one_post_zh": "one Chinese post",
        "many": f"{count(seconds.pop('many_is'))} posts",
    }
    rows = ([name.replace("_", " "), *(tenths(own[load]["median"]) for load in loads)] for name, own in seconds.items())
    return table(["seconds from start to finish", *loads.values()], rows)
