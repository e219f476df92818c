"""The parts that time an agent."""

from collections.abc import Sequence
from statistics import median

from jointedi_bench.speed.figures import Figures, milliseconds, spread
from jointedi_bench.speed.latency import latencies
from jointedi_bench.speed.stage import Stage
from jointedi_bench.speed.stream import Pass, TimedAgent, time_passthrough
from jointedi_bench.speed.workload import Workload, as_messages

_SHORTEST_SECONDS = 5
_ASKED, _FLAGS = "jointedi_candidates_total", "jointedi_flags_total"
STAGES = ("kafka_and_faust", "reading", "matching", "cache", "model", "flags", "publishing")
_MOST_OF_A_KIND = 50_000


def time_stream(work: Workload, stage: Stage) -> Figures:
    """An agent and stock Faust take turns, so that both of a pair meet much the same machine. Then the latency."""
    plan, messages = stage.plan, as_messages(work.items)
    cold: list[Pass] = []
    cached: list[Pass] = []
    stock: list[Pass] = []
    peaks = []
    for repeat in range(1, plan.repeats + 1):
        stage.say(f"The stream, and stock Faust: {repeat} of {plan.repeats}")
        with stage.with_topics() as cluster:
            agent = TimedAgent(cluster)
            cold.append(agent.time_pass(messages))
            cached.append([agent.time_pass(messages) for _ in range(plan.cached_passes)][-1])
            peaks.append(agent.peak_megabytes or 0)
        with stage.with_topics() as cluster:
            stock.append(time_passthrough(cluster, messages, round(cold[-1].counts[_FLAGS])))
    _warn_if_short(cold[-1], stage)
    runs = {"jointedi": cold, "cached": cached, "passthrough": stock}
    return {
        "ratios": {"vs_passthrough": _paired(cold, stock), "cached_vs_passthrough": _paired(cached, stock)},
        "posts_per_second": {name: spread([each.rate for each in passes]) for name, passes in runs.items()},
        "processor_us_per_post": {name: _processor_time(passes) for name, passes in runs.items()},
        "latency_ms": _time_latency(messages, median(each.rate for each in cold) / 2, stage),
        "memory": {"peak_mb": max(peaks) or None, "after_posts": len(messages) * (1 + plan.cached_passes)},
        "candidates_per_post": cold[-1].counts[_ASKED] / len(messages),
        "flags_per_post": cold[-1].counts[_FLAGS] / len(messages),
        "cache_hits": {"jointedi": _cache_hits(cold[-1]), "cached": _cache_hits(cached[-1])},
    }


def _paired(ours: Sequence[Pass], stock: Sequence[Pass]) -> Figures:
    return spread([one.rate / other.rate for one, other in zip(ours, stock, strict=True)])


def _processor_time(passes: Sequence[Pass]) -> Figures:
    by_stage = list(map(_microseconds_per_post, passes))
    return {name: spread([each[name] for each in by_stage]) for name in by_stage[0]}


def _microseconds_per_post(timed: Pass) -> dict[str, float]:
    """`other_threads` is what no stage was charged: above all the model's own threads, which run large batches."""
    seconds: dict[str, float] = {}
    if timed.counts:
        seconds = {name: timed.counts[f"jointedi_processor_seconds_total/{name}"] for name in STAGES}
    if seconds and timed.processor_seconds:
        seconds["other_threads"] = timed.processor_seconds - sum(seconds.values())
    if timed.processor_seconds:
        seconds = {"all": timed.processor_seconds} | seconds
    return {name: 1e6 * each / timed.posts for name, each in seconds.items()}


def _time_latency(messages: Sequence[tuple[bytes, bytes]], rate: float, stage: Stage) -> Figures:
    """With one key, one partition gets every post and the others none."""
    messages = messages[: max(1, int(rate * stage.plan.seconds / 4))]
    figures: Figures = {"at_posts_per_second": rate}
    for name, keyed in (("even_keys", messages), ("one_key", [(b"0", value) for _, value in messages])):
        stage.say(f"Latency at half load, with {name.replace('_', ' ')}")
        with stage.with_topics() as cluster:
            waits = latencies(cluster, keyed, rate)
        figures[name] = milliseconds(waits) | {"first_flag": 1000 * waits[0] if waits else None}
    return figures


def time_uncached(work: Workload, stage: Stage) -> Figures:
    """On ordinary posts and on rough ones, with no candidate twice."""
    figures: Figures = {}
    for kind, items in work.by_roughness(stage.plan.rough_origins).items():
        if not (messages := as_messages(work.without_repeats(items[:_MOST_OF_A_KIND]))):
            figures[kind] = None
            continue
        stage.say(f"The stream with no cache hits, on {kind} posts")
        passes = []
        for _ in range(stage.plan.repeats):
            with stage.with_topics() as cluster:
                passes.append(TimedAgent(cluster).time_pass(messages))
        _warn_if_short(passes[-1], stage)
        figures[kind] = {
            "posts_per_second": spread([each.rate for each in passes]),
            "posts": len(messages),
            "candidates_per_post": passes[-1].counts[_ASKED] / len(messages),
            "cache_hits": _cache_hits(passes[-1]),
        }
    return {"no_cache_hits": figures}


def _cache_hits(timed: Pass) -> float:
    """As a share of the candidates, by the agent's own count."""
    return timed.counts[f"{_ASKED}/cache"] / max(1, timed.counts[_ASKED])


def _warn_if_short(timed: Pass, stage: Stage) -> None:
    if timed.seconds < _SHORTEST_SECONDS:
        stage.say(f"A pass took under {_SHORTEST_SECONDS} s, so the figures are rough; give more posts")
