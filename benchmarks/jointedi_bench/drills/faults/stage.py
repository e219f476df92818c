"""The processes under test, and what is done to them."""

import random
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from jointedi_bench.cluster import Cluster, scrape
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.drills.faults.feed import Feed
from jointedi_bench.drills.faults.heavy import heavy_records
from jointedi_bench.drills.kafka_cluster import KafkaCluster
from jointedi_bench.process import Process, free_port

HEAVY_WAVE = "heavy-wave"
_SECONDS_FOR_A_HEAVY_RECORD = 60
_SECONDS_TO_NOTICE = 45


@dataclass
class Stage:
    kafka: KafkaCluster
    cluster: Cluster
    feed: Feed
    redis: Process
    worker: Process
    agent_program: Sequence[str]
    rng: random.Random
    wave_records: int
    agents: list[Process] = field(default_factory=list)
    _metrics_ports: dict[Process, int] = field(default_factory=dict)

    def add_agent(self) -> None:
        self.agents.append(
            agent := self.cluster.start_agent("--metrics-port", port := free_port(), program=self.agent_program)
        )
        self._metrics_ports[agent] = port

    def remove_agent(self) -> None:
        self.agents.pop(0).stop()

    def ready_agents(self) -> int:
        """Raises OSError while one is starting."""
        return sum(bool(scrape(self._metrics_ports[agent])["jointedi_ready"]) for agent in self.agents)

    def leader(self) -> ApacheKafka:
        return self.kafka.leader(self.cluster.topics.posts_topic, self.cluster.topics.flags_topic)

    def leave_one_agent_with_default_settings(self) -> None:
        """It holds the model and the cache itself, so its memory is all that the stream takes."""
        while self.agents:
            self.remove_agent()
        del self.cluster.settings["worker"], self.cluster.settings["redis"]
        self.add_agent()


Fault = Callable[[Stage], None]


def _interrupt(process: Process, number: signal.Signals, seconds: float) -> None:
    if number == signal.SIGSTOP:
        process.signal(number)
        time.sleep(seconds)
        process.signal(signal.SIGCONT)
        return
    if number == signal.SIGKILL:
        process.kill()
    elif process.stop() not in (0, 128 + signal.SIGTERM):
        raise RuntimeError(f"{process.log.stem} did not stop cleanly; see {process.log}")
    time.sleep(seconds)
    process.start(wait=False)


def _fault(target: Callable[[Stage], Process], number: signal.Signals, seconds: float) -> Fault:
    return lambda stage: _interrupt(target(stage), number, seconds * stage.rng.uniform(1, 1.2))


def _stall_then_kill(stage: Stage) -> None:
    """Agents die holding a batch that the model never answered: the case that acknowledging early loses."""
    stage.worker.signal(signal.SIGSTOP)
    time.sleep(3)
    for agent in stage.agents:
        agent.kill()
    stage.worker.signal(signal.SIGCONT)
    for agent in stage.agents:
        agent.start(wait=False)


def _replace_disk(stage: Stage) -> None:
    (node := stage.leader()).replace_disk()
    node.start()


def _kill_cluster(stage: Stage) -> None:
    """It stays down until no agent says that it is ready."""
    for node in stage.kafka.nodes:
        node.kill()
    stage.agents[0].wait_for(lambda: not stage.ready_agents(), _SECONDS_TO_NOTICE, every=0.5)
    for node in stage.kafka.nodes:
        node.start(wait=False)


def _heavy_wave(stage: Stage) -> None:
    """It lasts until each heavy record has a flag."""
    records = heavy_records(f"{HEAVY_WAVE}/heavy", stage.wave_records)
    stage.feed.send_heavy(records)
    seconds = _SECONDS_FOR_A_HEAVY_RECORD * len(records)
    stage.agents[0].wait_for(lambda: all(key in stage.feed.flagged_at for key in records), seconds)


# How to pick each target, and for how many seconds it is frozen. An agent and a broker stay frozen past their session
# timeouts, so that the agent's partitions move while it holds a batch, and other brokers take the lead.
_TARGETS: dict[str, tuple[Callable[[Stage], Process], float]] = {
    "agent": (lambda stage: stage.rng.choice(stage.agents), 14),
    "worker": (lambda stage: stage.worker, 6),
    "redis": (lambda stage: stage.redis, 4),
    "leader": (Stage.leader, 12),
}
FAULTS: dict[str, Fault] = {
    **{
        f"{verb}-{name}": _fault(target, number, frozen if number == signal.SIGSTOP else 2)
        for name, (target, frozen) in _TARGETS.items()
        for verb, number in (("kill", signal.SIGKILL), ("freeze", signal.SIGSTOP), ("restart", signal.SIGTERM))
    },
    "kill-coordinator": _fault(lambda stage: stage.kafka.coordinator(stage.cluster.group), signal.SIGKILL, 2),
    "kill-cluster": _kill_cluster,
    "add-agent": Stage.add_agent,
    "remove-agent": Stage.remove_agent,
    "kill-mid-batch": _stall_then_kill,
    # Late, so that there is much on the disk to lose.
    "replace-disk": _replace_disk,
    # Last, since the worker and Redis are not used after it.
    HEAVY_WAVE: _heavy_wave,
}
