"""JointEDI's own commands, run against a local broker under names that no other run uses."""

import os
import subprocess
import sys
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

import orjson
from prometheus_client.parser import text_string_to_metric_families

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.sending import Message, send_all
from jointedi_agents.kafka.settings import KafkaSettings, NewTopicSettings, TopicSettings
from jointedi_agents.kafka.topics import create_topics, lag
from jointedi_bench.process import LOOPBACK, Process, free_port

JOINTEDI = (sys.executable, "-m", "jointedi.cli")


def clean_environment(**settings: object) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("JOINTEDI_")}
    return inherited | {f"JOINTEDI_{name.upper()}": str(value) for name, value in settings.items()}


def json_lines(output: str | bytes) -> list[Any]:
    return [orjson.loads(line) for line in (output.encode() if isinstance(output, str) else output).splitlines()]


class Cluster(ExitStack):
    """Leaving it kills what it started."""

    def __init__(self, broker: str, folder: Path, partitions: int = 4) -> None:
        super().__init__()
        self.folder = folder
        self.group = name = f"run-{uuid.uuid4().hex[:8]}"
        self.kafka = KafkaSettings(broker=broker)
        self.topics = TopicSettings(**{key: f"{name}.{key.partition('_')[0]}" for key in TopicSettings.model_fields})
        self.settings: dict[str, object] = {"broker": broker, "group": name, "state_dir": folder / "state"}
        self.settings |= self.topics.model_dump()
        self._partitions = partitions
        self._started = 0

    def with_topics(self) -> Self:
        create_topics(self.kafka, self.topics.model_dump().values(), NewTopicSettings(partitions=self._partitions))
        return self

    def command(
        self, *arguments: object, check: bool = True, program: Sequence[str] = JOINTEDI
    ) -> subprocess.CompletedProcess[str]:
        command = [*program, *map(str, arguments)]
        environment = clean_environment(**self.settings)
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1800, check=False)
        if check and result.returncode:
            raise RuntimeError(f"{arguments[0]} ended with {result.returncode}: {result.stderr[-2000:]}")
        return result

    def start(self, *arguments: object, ready_when: str, program: Sequence[str] = JOINTEDI, name: str = "") -> Process:
        self._started += 1
        log = self.folder / f"{self.group}-{name or arguments[0]}-{self._started}.log"
        command = [*program, *map(str, arguments)]
        return self.enter_context(
            Process(command, log, ready_when=ready_when, environment=clean_environment(**self.settings))
        )

    def start_agent(self, *arguments: object, program: Sequence[str] = JOINTEDI) -> Process:
        return self.start("run", *arguments, ready_when="Agent ready", program=program)

    def start_worker(self, *arguments: object) -> Process:
        """Agents that start after it use it."""
        port = free_port()
        self.settings["worker"] = f"http://{LOOPBACK}:{port}"
        return self.start("worker", "--port", port, *arguments, ready_when="Worker ready")

    def start_serve(self, port: int, *arguments: object) -> Process:
        return self.start("serve", "--port", port, *arguments, ready_when="Ready for checks")

    def send(self, messages: Iterable[Message]) -> int:
        return send_all(self.kafka, self.topics.posts_topic, messages).delivered

    def flags(self, *arguments: object) -> list[Any]:
        return json_lines(self.command("tail", "--no-follow", *arguments).stdout)

    def lag(self) -> int:
        with consumer_client(self.kafka, self.group) as consumer:
            return lag(consumer, self.topics.posts_topic)

    def wait_until_committed(self, agent: Process, seconds: float = 120, *, markers: int = 0) -> None:
        """`markers` is how many transaction markers end the partitions. No consumer sees those."""
        with consumer_client(self.kafka, self.group) as consumer:
            agent.wait_for(lambda: lag(consumer, self.topics.posts_topic) <= markers, seconds)


def scrape(port: int) -> Counter[str]:
    """Each metric's sum, and as `name/value` its sum for each value of a label."""
    with closing(HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
    # Buckets are most of the lines, and parsing them would take from the cores under test.
    page = "\n".join(line for line in lines if line.startswith(("jointedi_", "process_")) and "_bucket{" not in line)
    sums: Counter[str] = Counter()
    for sample in (sample for family in text_string_to_metric_families(page) for sample in family.samples):
        sums.update(dict.fromkeys([sample.name, *(f"{sample.name}/{v}" for v in sample.labels.values())], sample.value))
    return sums


def peak_megabytes(pid: int) -> int | None:
    """On Linux."""
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return next((int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM")), None)
    return None


def totals(agent: Process) -> dict[str, int]:
    """The agent's last count of its work."""
    lines = [line for line in agent.output().splitlines() if '"Totals"' in line]
    return orjson.loads(lines[-1]) if lines else {}
