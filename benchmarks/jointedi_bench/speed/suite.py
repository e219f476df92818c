"""The whole comparison: the same posts, cores and broker for all."""

from collections.abc import Callable, Collection, Iterator

from loky import cpu_count

from jointedi_bench.speed.command_parts import time_commands, time_retrain
from jointedi_bench.speed.figures import Figures, spread
from jointedi_bench.speed.peer import peer_rates
from jointedi_bench.speed.serve_part import time_serve
from jointedi_bench.speed.stage import Plan, Stage
from jointedi_bench.speed.stream_parts import time_stream, time_uncached
from jointedi_bench.speed.workload import Workload
from jointedi_core.models.manifest import Manifest


def run_suite(work: Workload, parts: Collection[str], plan: Plan, say: Callable[[str], object]) -> Iterator[Figures]:
    """After each part, all the figures so far. With no `parts`, it runs all."""
    figures: Figures = {}
    ratios: Figures = {}
    rates: Figures = {}
    setting = {"model_version": Manifest.read(plan.model).version, "cores": cpu_count(), "posts": len(work.items)}
    with Stage(plan, say) as stage:
        for name, part in _PARTS.items():
            if name in parts or not parts:
                figures |= part(work, stage)
                ratios |= figures.pop("ratios", {})
                rates |= figures.pop("posts_per_second", {})
                leading = {"ratios": _against_the_peer(rates) | ratios, "posts_per_second": dict(rates)}
                yield {"schema": 2, **{name: value for name, value in leading.items() if value}, **setting, **figures}


def _against_the_peer(rates: Figures) -> Figures:
    """Only where both rates were measured in this run. They do not take turns, so there is no spread."""
    if not {"jointedi", "peer"} <= rates.keys():
        return {}
    return {"vs_peer": spread([rates["jointedi"]["median"] / rates["peer"]["median"]])}


def _time_peer(work: Workload, stage: Stage) -> Figures:
    stage.say("The peer: XLM-R base on every post, in int8")
    rates, arrangement = peer_rates(work.texts, stage.plan.seconds, stage.plan.repeats)
    posts_per_second = spread([rate * len(work.sample) / len(work.texts) for rate in rates])
    return {"posts_per_second": {"peer": posts_per_second}, "peer_arrangement": arrangement}


# The peer runs first, before there is a broker beside it, and so that a failed download wastes no time.
_PARTS: dict[str, Callable[[Workload, Stage], Figures]] = {
    "peer": _time_peer,
    "stream": time_stream,
    "uncached": time_uncached,
    "serve": time_serve,
    "commands": time_commands,
    "retrain": time_retrain,
}
