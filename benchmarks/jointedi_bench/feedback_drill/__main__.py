import os
from pathlib import Path

from jointedi_agents.brokers.apache_kafka import ApacheKafka
from jointedi_agents.brokers.redis_server import RedisServer
from jointedi_bench.checks import Checks, run_checks
from jointedi_bench.cluster import Cluster
from jointedi_bench.feedback_drill.drill import Drill


def checks(folder: Path) -> Checks:
    if not (data := os.environ.get("JOINTEDI_DATA")):
        print("BME dev F1 is not measured, as JOINTEDI_DATA is not set.")
    with ApacheKafka(folder / "kafka") as broker, Cluster(broker.address, folder).with_topics() as cluster:
        cluster.settings["redis"] = cluster.enter_context(RedisServer(folder)).url
        yield from Drill(cluster, Path(data) if data else None).run()


if __name__ == "__main__":
    run_checks("feedback", checks)
