"""Apache Kafka as a KRaft node on loopback, from Maven's jars. `make kafka` runs this file."""

import hashlib
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock
from platformdirs import user_cache_path

from jointedi_bench.process import LOOPBACK, Process, free_port, is_listening
from jointedi_core.errors import JointEDIError

_POM = Path(__file__).with_name("pom.xml")
# The quick compiler alone: a test broker spends more time starting than serving.
_JAVA = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
# Of a lone broker, and of each node of a cluster. Kafka's log cleaner takes 128 MB of it.
_HEAP, _NODE_HEAP = "-Xmx768m", "-Xmx400m"
_USUAL_PORT = 9092
_ALONE = {
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
}
READY = "Kafka Server started"


def kafka_jars() -> Path:
    """The folder of Kafka's jars, which Maven fetches on first use."""
    cache = user_cache_path("jointedi")
    jars = cache / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"
    for program in ["java"] if jars.is_dir() else ["java", "mvn"]:
        if not shutil.which(program):
            raise JointEDIError(f"Apache Kafka needs `{program}`; install Java 17 or later, and Maven.")
    cache.mkdir(parents=True, exist_ok=True)
    # The tests' two processes both ask at their start.
    with FileLock(jars.with_suffix(".lock")):
        if not jars.is_dir():
            unfinished = jars.with_suffix(".part")
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={unfinished}"]
            _run(["mvn", "--batch-mode", "--quiet", "--file", str(_POM), *goal], "Maven could not fetch Apache Kafka")
            unfinished.rename(jars)
    return jars


@dataclass(frozen=True)
class Quorum:
    """What the nodes of one cluster share. Nodes are numbered from 1."""

    controllers: Sequence[str]
    # 16 bytes in Base64.
    cluster_id: str = field(default_factory=lambda: uuid.uuid4().hex[:21] + "A")

    @classmethod
    def of(cls, nodes: int) -> Self:
        return cls([f"{LOOPBACK}:{free_port()}" for _ in range(nodes)])


class ApacheKafka(Process):
    """Alone, it is set up for tests. As a node of a `quorum`, it keeps all of Kafka's defaults."""

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        *,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
        format_options: Sequence[str] = (),
        quorum: Quorum | None = None,
        node_id: int = 1,
    ) -> None:
        """`listeners` are further ports, each named for its security protocol."""
        self.address = f"{LOOPBACK}:{(port := port or free_port())}"
        self.node_id = node_id
        tuning, heap = ({}, _NODE_HEAP) if quorum else (_ALONE, _HEAP)
        quorum = quorum or Quorum.of(1)
        ports = {"PLAINTEXT": port, **(listeners or {})}
        advertised = ",".join(f"{name}://{LOOPBACK}:{number}" for name, number in ports.items())
        settings = {
            "process.roles": "broker,controller",
            "node.id": node_id,
            "controller.quorum.voters": ",".join(f"{n}@{at}" for n, at in enumerate(quorum.controllers, 1)),
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{advertised},CONTROLLER://{quorum.controllers[node_id - 1]}",
            "advertised.listeners": advertised,
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT", *(f"{n}:{n}" for n in ports)]),
            "log.dirs": folder / "data",
            **tuning,
            **(properties or {}),
        }
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "server.properties"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = [*_JAVA, heap, "-cp", f"{kafka_jars()}/*"]
        self._data = Path(str(settings["log.dirs"]))
        options = [f"--cluster-id={quorum.cluster_id}", "--config", str(config), *format_options]
        self._format_command = [*java, "kafka.tools.StorageTool", "format", *options]
        self._format()
        super().__init__([*java, "kafka.Kafka", config], folder / "kafka.log", ready_when=READY)

    def replace_disk(self) -> None:
        """Kills the node, and leaves it with empty storage."""
        self.kill()
        shutil.rmtree(self._data)
        self._format()

    def _format(self) -> None:
        if not (self._data / "meta.properties").exists():
            _run(self._format_command, "Kafka could not format its storage")


def _run(command: list[str], failure: str) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode:
        raise JointEDIError(f"{failure}: {' '.join(result.stdout.split())[-400:]}")


def _serve(folder: Path) -> None:
    if is_listening(_USUAL_PORT):
        raise JointEDIError(f"Port {_USUAL_PORT} is in use; stop what listens there, or use it as the broker.")
    with ApacheKafka(folder.resolve(), _USUAL_PORT) as broker:
        print(f"Apache Kafka is at {broker.address}, with its data in {folder}. Ctrl-C stops it.", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            while broker.running:
                time.sleep(1)
        broker.stop()


if __name__ == "__main__":
    try:
        _serve(Path(sys.argv[1]))
    except JointEDIError as error:
        sys.exit(str(error))
