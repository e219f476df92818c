"""The drill's steps. Each yields what it checked, and whether that held."""

import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from jointedi_bench.cluster import Cluster
from jointedi_bench.drills.checks import Check
from jointedi_bench.drills.feedback_drill.posts import forum_posts
from jointedi_bench.process import Process, free_port

_VERDICTS = {"game": 130, "street": 70}
_OTHERS = 150
_RETRAINING_SECONDS = 1800
_REFUSED = 4
_REVIEWERS = 4
_PROMISED_SECONDS = 60


class Drill:
    def __init__(self, cluster: Cluster, data: Path | None) -> None:
        self._cluster = cluster
        self._data = data
        cluster.start_worker()
        self._agent = cluster.start_agent()
        self._steady = 0

    def run(self) -> Iterator[Check]:
        old_model, old_f1, before = self._in_service(), self._bme_dev_f1(), self._other_posts()
        wrong = _count(before, "game")
        yield wrong >= _OTHERS / 5, f"{old_model} wrongly flags {wrong} of {_OTHERS} game posts"
        verdicts = self._verdicts()
        yield len(verdicts) == sum(_VERDICTS.values()), f"{len(verdicts)} flags of other posts get a verdict"

        yield from self._adjusted([each for each in verdicts if each["verdict"] == "literal"], old_model, before)
        yield self._shuffled_labels(verdicts)
        watcher = self._cluster.start("retrain", "--watch", "--promote", ready_when="Watching")
        self._cluster.command("feedback", "import", self._write("verdicts", verdicts), *self._own_store("sender"))
        yield self._killed_midway(watcher, old_model, before)

        watcher.start()
        watcher.wait_for(lambda: self._send_steadily() and '"Retrained"' in watcher.output(), _RETRAINING_SECONDS, 0.5)
        print(self._cluster.command("models", "show").stdout.partition("\n\n")[2] or watcher.output())
        new_model = self._in_service()
        yield new_model != old_model, f"retraining began by itself, and promoted {new_model}"
        yield self._nothing_lost({old_model, new_model})

        after = self._other_posts()
        yield (
            _count(after, "game") <= wrong / 2,
            f"mistakes on those posts fell from {wrong} to {_count(after, 'game')}",
        )
        found = [_count(flags, "street") for flags in (before, after)]
        yield found[1] >= 0.9 * found[0], f"of {_OTHERS} real offers it found {found[0]}, and now {found[1]}"
        yield {flag["model_version"] for flag in after} == {new_model}, "no cached answer of the old model was served"
        for language, f1 in self._bme_dev_f1().items():
            yield old_f1[language] - f1 < 1, f"BME dev F1, {language}: {old_f1[language]:.2f} to {f1:.2f}"

        self._cluster.command("models", "rollback")
        self._await_model(old_model)
        yield self._other_posts() == before, f"rollback restored the {len(before)} old flags exactly"

    def _judge(self, posts: dict[str, str]) -> list[Any]:
        """The flags of this sending alone, without the offsets by which sendings differ."""
        earlier = {orjson.dumps(flag) for flag in self._cluster.flags()}
        self._cluster.send((None, orjson.dumps({"id": key, "text": text})) for key, text in posts.items())
        self._cluster.wait_until_committed(self._agent)
        flags = (f for f in self._cluster.flags() if f["post_id"] in posts and orjson.dumps(f) not in earlier)
        return sorted((flag | {"source": None} for flag in flags), key=lambda flag: flag["flag_id"])

    def _other_posts(self) -> list[Any]:
        return self._judge(_numbered("other", _OTHERS, reviewed=False))

    def _verdicts(self) -> list[dict[str, Any]]:
        flags = self._judge(_numbered("reviewed", 4 * _OTHERS, reviewed=True))
        said = {"reviewed_at": datetime.now(UTC), "type": "verdict"}
        answers = {"game": {"verdict": "literal", "category": None}, "street": {"verdict": "euphemistic"}}
        return [
            flag | said | answers[kind] | {"reviewer": f"reviewer {number % _REVIEWERS}"}
            for kind, count in _VERDICTS.items()
            for number, flag in enumerate([flag for flag in flags if flag["post_id"].startswith(kind)][:count])
        ]

    def _adjusted(self, rejections: list[dict[str, Any]], model: str, before: list[Any]) -> Iterator[Check]:
        """On a forum that has only the game's goods. An offset cannot tell two uses of one term apart."""
        topic = ["--feedback-topic", f"{self._cluster.group}.forum"]
        self._cluster.command("topics", *topic)
        options = ["--port", free_port(), *topic, *self._own_store("desk")]
        desk = self._cluster.start("review", *options, ready_when="Review page ready")
        sent_at = time.monotonic()
        self._cluster.command("feedback", "import", self._write("forum", rejections), *topic, *self._own_store("tool"))
        self._await_model(f"{model}+")
        seconds = time.monotonic() - sent_at
        yield seconds < _PROMISED_SECONDS, f"{len(rejections)} verdicts reached the agent's scores in {seconds:.0f} s"
        wrong = [_count(flags, "game") for flags in (before, self._other_posts())]
        yield wrong[1] <= wrong[0] / 2, f"with no training, mistakes on other posts fell from {wrong[0]} to {wrong[1]}"
        self._cluster.command("models", "adjust", "--off")
        self._agent.wait_for(lambda: f"{model}+" not in self._cluster.command("canary").stdout)
        yield self._other_posts() == before, f"taking the offsets out restored the {len(before)} old flags exactly"
        desk.kill()

    def _shuffled_labels(self, verdicts: list[dict[str, Any]]) -> Check:
        others = random.Random(0).sample(verdicts, len(verdicts))
        shuffled = [v | {n: o[n] for n in ("verdict", "category")} for v, o in zip(verdicts, others, strict=True)]
        # Apart from the topic and the store that the real verdicts will use.
        apart = ["--feedback-topic", f"{self._cluster.group}.shuffled", *self._own_store("shuffled")]
        self._cluster.command("topics", *apart[:2])
        self._cluster.command("feedback", "import", self._write("shuffled", shuffled), *apart)
        result = self._cluster.command("retrain", "--promote", *apart, check=False)
        print(result.stdout or result.stderr)
        return result.returncode == _REFUSED, "the gate refused shuffled labels"

    def _killed_midway(self, watcher: Process, model: str, flags: list[Any]) -> Check:
        watcher.wait_for(lambda: "step" in watcher.output(), _RETRAINING_SECONDS)
        watcher.kill()
        # Loaded from disk afresh, as after a restart.
        posts = [{"id": key, "text": text} for key, text in _numbered("other", _OTHERS, reviewed=False).items()]
        scanned = self._cluster.command("scan", self._write("posts", posts)).stdout.splitlines()
        whole = self._in_service() == model and len(scanned) == len(flags) and self._other_posts() == flags
        return whole, "a retraining killed midway left the model in service whole"

    def _send_steadily(self) -> int:
        numbers = range(self._steady, self._steady + 20)
        self._steady = numbers.stop
        text = "Our dear neighbour passed away last night."
        return self._cluster.send((None, orjson.dumps({"id": f"steady/{n}", "text": text})) for n in numbers)

    def _nothing_lost(self, models: set[str]) -> Check:
        until = time.monotonic() + 5
        while time.monotonic() < until:
            self._send_steadily()
        self._cluster.wait_until_committed(self._agent)
        flags = [flag for flag in self._cluster.flags() if flag["post_id"].startswith("steady/")]
        lost = self._steady - len({flag["post_id"] for flag in flags})
        both = {flag["model_version"] for flag in flags} == models
        return both and not lost, f"{lost} of {self._steady:,} posts sent across the switch were lost"

    def _await_model(self, version: str) -> None:
        self._agent.wait_for(lambda: version in self._cluster.command("canary").stdout)

    def _in_service(self) -> str:
        return self._cluster.command("models", "show").stdout.partition(",")[0]

    def _bme_dev_f1(self) -> dict[str, float]:
        if not self._data:
            return {}
        output = self._cluster.command("eval", "--data", self._data, "--section", "bme", "--split", "dev", "--json")
        return {
            language: 100 * orjson.loads(output.stdout)["bme"][language]["joint"]["f1"] for language in ("en", "zh")
        }

    def _own_store(self, name: str) -> list[object]:
        return ["--feedback-store", self._cluster.folder / f"{name}.sqlite"]

    def _write(self, name: str, records: list[dict[str, Any]]) -> Path:
        path = self._cluster.folder / f"{name}.jsonl"
        path.write_bytes(b"\n".join(map(orjson.dumps, records)))
        return path


def _numbered(name: str, count: int, *, reviewed: bool) -> dict[str, str]:
    return {
        f"{kind}/{name}/{number}": text
        for kind in _VERDICTS
        for number, text in enumerate(forum_posts(count, reviewed=reviewed, in_game=kind == "game"))
    }


def _count(flags: list[Any], kind: str) -> int:
    return len({flag["post_id"] for flag in flags if flag["post_id"].startswith(kind)})
