"""Where the parts run: one folder, and one broker, which is started only if a part needs it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from jointedi_agents.kafka.connection import admin_client
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_bench.cluster import Cluster
from jointedi_core.errors import UsageError


@dataclass(frozen=True)
class Plan:
    broker: str | None
    model: Path
    # The settings that go with the model, such as `backbones`, where they were given.
    model_options: dict[str, object]
    repeats: int
    cached_passes: int
    seconds: float
    rough_origins: list[str]


class Stage(ExitStack):
    """Leaving it stops the broker and removes the folder."""

    def __init__(self, plan: Plan, say: Callable[[str], object]) -> None:
        super().__init__()
        self.plan = plan
        self.say = say
        self._folder = Path(self.enter_context(TemporaryDirectory()))

    @cached_property
    def broker(self) -> str:
        if self.plan.broker:
            return self.plan.broker
        try:
            from jointedi_bench.drills.apache_kafka import ApacheKafka
        except ModuleNotFoundError:
            raise UsageError(
                "Give a broker to time against with --broker, or run this in a clone, which starts one."
            ) from None
        return self.enter_context(ApacheKafka(self._folder / "kafka")).address

    @contextmanager
    def without_broker(self) -> Iterator[Cluster]:
        with self._cluster(KafkaSettings().broker) as cluster:
            del cluster.settings["broker"]
            yield cluster

    @contextmanager
    def with_topics(self) -> Iterator[Cluster]:
        """They are new, and deleted afterwards."""
        with self._cluster(self.broker) as cluster:
            cluster.with_topics()
            try:
                yield cluster
            finally:
                cluster.close()
                with admin_client(cluster.kafka) as admin:
                    admin.delete_topics(list(cluster.topics.model_dump().values()))

    @contextmanager
    def _cluster(self, broker: str) -> Iterator[Cluster]:
        with TemporaryDirectory(dir=self._folder) as folder, Cluster(broker, Path(folder)) as cluster:
            # Or a jointedi.toml in the working folder would lend its Redis, worker or feedback store.
            (empty := cluster.folder / "defaults.toml").touch()
            cluster.settings |= {"model": self.plan.model, "config": empty, **self.plan.model_options}
            yield cluster
