"""Timing the commands that end, from start to finish, as the person who waits for them would."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import orjson

from jointedi_bench.cluster import JOINTEDI, Cluster
from jointedi_bench.speed.figures import Figures, spread
from jointedi_bench.speed.stage import Stage
from jointedi_bench.speed.stream import fill
from jointedi_bench.speed.workload import Item, Workload, as_messages
from jointedi_core.categories import LANGUAGES
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.records import Feedback
from jointedi_core.feedback.store import open_store
from jointedi_core.models.loading import load_scorer
from jointedi_core.settings import StoreSettings

# As its page shows it, on a file with one JSON string a line.
_API = (sys.executable, "-c", "import json, sys, jointedi; jointedi.detect(map(json.loads, open(sys.argv[1], 'rb')))")
# As many as `retrain --watch` waits for.
_VERDICTS = 200
# The gate may well refuse a model that had nothing to learn.
_RETRAINED = (0, 4)
_TOO_FEW_VERDICTS = (1,)


def time_commands(work: Workload, stage: Stage) -> Figures:
    loads = {f"one_post_{language}": post for language in LANGUAGES if (post := _one_with_a_term(work, language))}
    figures: Figures = {"many_is": len(work.sample)}
    for name, command in _COMMANDS.items():
        stage.say(name.replace("_", " "))
        figures[name] = {
            load: spread([command(items, stage) for _ in range(stage.plan.repeats)])
            for load, items in (loads | {"many": work.sample}).items()
        }
    return {"command_seconds": figures}


def time_retrain(work: Workload, stage: Stage) -> Figures:
    """Once each, since it is slow. With one verdict, it is the time until it says that there are too few."""
    verdicts = list(islice(_verdicts(work, stage), _VERDICTS))
    figures: Figures = {"many_is": len(verdicts)}
    for load, given, endings in (("one_verdict", verdicts[:1], _TOO_FEW_VERDICTS), ("many", verdicts, _RETRAINED)):
        stage.say(f"retrain: {load.replace('_', ' ')}")
        with stage.without_broker() as cluster:
            open_store(StoreSettings(state_dir=cluster.folder / "state")).add(given)
            cluster.command("models", "promote", stage.plan.model)
            figures[load] = _seconds(cluster, "retrain", endings=endings)
    return {"retrain_seconds": figures}


def _one_with_a_term(work: Workload, language: str) -> list[Item]:
    """One with none would never wake the model."""
    fitting = (item for item in work.sample if {each.language for each in work.candidates_in([item])} == {language})
    return list(islice(fitting, 1))


def _verdicts(work: Workload, stage: Stage) -> Iterator[Feedback]:
    """Made up from the model's own answers, with every fifth turned round. They only give it work."""
    detector, now = Detector(load_scorer(stage.plan.model)), datetime.now(UTC)
    flags = (flag for item in work.sample for flag in detector.detect(item.reading.posts))
    for number, flag in enumerate(flags):
        copied = ("post_id", "field", "start", "end", "sentence", "sentence_start", "term", "meaning")
        said = {"verdict": "euphemistic", "category": flag.category} if number % 5 else {"verdict": "literal"}
        who = {"reviewer": "bench", "reviewed_at": now}
        yield Feedback.model_validate({name: getattr(flag, name) for name in copied} | said | who)


def _seconds(
    cluster: Cluster, *arguments: object, program: Sequence[str] = JOINTEDI, endings: Collection[int] = (0,)
) -> float:
    """A command that failed quickly must not pass for a quick one."""
    started = time.monotonic()
    result = cluster.command(*arguments, check=False, program=program)
    if result.returncode not in endings:
        raise JointEDIError(f"{arguments[0]} ended with {result.returncode}: {result.stderr[-600:]}")
    return time.monotonic() - started


def _written(cluster: Cluster, lines: Iterator[bytes]) -> Path:
    (path := cluster.folder / "posts.jsonl").write_bytes(b"\n".join(lines))
    return path


def _on_a_file(*arguments: str) -> Callable[[Sequence[Item], Stage], float]:
    def seconds(items: Sequence[Item], stage: Stage) -> float:
        with stage.without_broker() as cluster:
            return _seconds(cluster, *arguments, _written(cluster, (item.value for item in items)))

    return seconds


def _python_api(items: Sequence[Item], stage: Stage) -> float:
    """`jointedi.detect` always uses the bundled model."""
    texts = (orjson.dumps(text) for item in items for post in item.reading.posts for text in post.texts.values())
    with stage.without_broker() as cluster:
        return _seconds(cluster, _written(cluster, texts), program=_API)


def _backfill(items: Sequence[Item], stage: Stage) -> float:
    """At its slowest: every term is judged, and every flag is new."""
    with stage.with_topics() as cluster:
        fill(cluster, as_messages(items))
        return _seconds(cluster, "backfill", "--since", "earliest")


_COMMANDS = {
    "scan": _on_a_file("scan"),
    "python_api": _python_api,
    "backfill": _backfill,
    # Named anew, the model is loaded and asked twice, as another would be.
    "compare": _on_a_file("compare", "--candidate-model", "bundled"),
    # Each further category takes about as long again.
    "discover_one_category": _on_a_file("lexicon", "discover", "--category", "substances"),
}
