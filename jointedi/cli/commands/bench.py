import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import Field

from jointedi.cli.output import write_json
from jointedi.cli.post_files import PostSource
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_core.errors import UsageError
from jointedi_core.settings import EncodingSettings, MappingSettings, ModelSettings, Settings

Part = Literal["peer", "stream", "uncached", "serve", "commands", "retrain"]


class BenchSettings(Settings):
    part: list[Part] = Field([], description=f"Only this part: {', '.join(get_args(Part))}.")
    repeats: int = Field(3, ge=1, description="Of each measurement.")
    cached_passes: int = Field(1, ge=1, description="How often each agent then gets the same posts again.")
    most_posts: int | None = Field(None, ge=1, description="Time only this many of the posts, drawn at random.")
    seconds: float = Field(60, gt=0, description="For the peer; each load on a service lasts a part of it.")
    rough_source: list[str] = Field(
        ["davidson", "tweeteval-hate", "cold", "swsr"], description="A record with this `source` is a rough post."
    )
    scorer_only: bool = Field(False, description="Time the model alone, with no broker.")
    as_json: bool = Field(False, alias="json", description="Print the figures as JSON.")


def bench(
    files: Annotated[list[Path], typer.Argument(help="Posts, as `scan` reads them. They are held in memory.")],
    options: BenchSettings,
    kafka: KafkaSettings,
    encoding: EncodingSettings,
    model: ModelSettings,
) -> None:
    """Time the stream, `serve` and the commands, beside stock Faust and a peer. It starts a broker unless given one."""
    import gc

    from jointedi_agents.kafka.connection import kafka_tls
    from jointedi_bench.speed.stage import Plan
    from jointedi_bench.speed.suite import run_suite
    from jointedi_bench.speed.workload import Workload
    from jointedi_core.models.loading import chosen_folder

    if options.scorer_only and options.part:
        raise UsageError("--scorer-only runs no other part; drop it or --part.")
    if not options.scorer_only and (kafka_tls(kafka) or kafka.kafka_sasl):
        raise UsageError("bench speaks to Kafka without TLS or a login; drop those settings, and it starts a broker.")
    records = (record for file in files for record in PostSource(file, MappingSettings(), encoding).readable())
    work = Workload(records, options.most_posts)
    # A collection over all the posts would stall the sender, and be charged to what is timed.
    gc.freeze()
    if options.scorer_only:
        from jointedi_bench.speed.scorer import time_scorer

        _show(time_scorer(work.candidates_in(work.items), model, options.repeats), options.as_json)
        return
    broker, folder = kafka.broker if kafka.is_given else None, chosen_folder(model).resolve()
    given = model.model_dump(include={"device", "compile", "backbones"}, exclude_defaults=True)
    plan = Plan(broker, folder, given, options.repeats, options.cached_passes, options.seconds, options.rough_source)
    measured = None
    try:
        for figures in run_suite(work, options.part, plan, lambda step: print(f"{step}…", file=sys.stderr)):
            measured = figures
    finally:
        # A part that fails, or Ctrl-C, does not cost the parts before it.
        if measured:
            _show(measured, options.as_json)


def _show(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        write_json(figures)
    else:
        print("\n".join(_lines(figures)))


def _lines(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        label = f"{indent}{name.replace('_', ' ')}".ljust(30)
        if isinstance(value, dict) and "median" in value:
            ends = f"  ({_number(value['min'])} to {_number(value['max'])})" if value["repeats"] > 1 else ""
            yield label + _number(value["median"]) + ends
        elif isinstance(value, dict):
            yield label.rstrip()
            yield from _lines(value, indent + "  ")
        elif name != "schema":
            yield label + _number(value)


def _number(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "not measured" if value is None else str(value)
