import os
from pathlib import Path

from jointedi_bench.cluster import Cluster
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.drills.checks import Checks, run_checks
from jointedi_bench.drills.feedback_drill.drill import Drill
from jointedi_bench.drills.feedback_drill.real_posts import real_post_checks
from jointedi_bench.drills.redis_server import RedisServer


def checks(folder: Path) -> Checks:
    if data := os.environ.get("JOINTEDI_DATA"):
        yield from real_post_checks(Path(data))
    else:
        print("Nothing is measured on real posts, as JOINTEDI_DATA is not set.")
    with ApacheKafka(folder / "kafka") as broker, Cluster(broker.address, folder).with_topics() as cluster:
        cluster.settings["redis"] = cluster.enter_context(RedisServer(folder)).url
        yield from Drill(cluster, Path(data) if data else None).run()


if __name__ == "__main__":
    run_checks("feedback", checks)
