"""Whether the watch keeps up with an agent on Apache Kafka, and in how much memory.

python -m jointedi_bench.drills.watch_load POSTS.jsonl... [--posts N]
"""

import argparse
import os
import random
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from jointedi_agents.kafka.connection import producer_client
from jointedi_agents.watch.findings import FindingsFile
from jointedi_bench.cluster import Cluster, peak_megabytes
from jointedi_bench.drills.apache_kafka import ApacheKafka

_AGENTS_POSTS = 10_000
_PAST_SHARE, _PAST_AGE_SECONDS = 0.25, 5 * 86_400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines with a `text`; repeated if too few")
    parser.add_argument("--posts", type=int, default=200_000)
    options = parser.parse_args()
    texts = [orjson.loads(line)["text"] for path in options.files for line in path.read_bytes().splitlines()]
    random.Random(0).shuffle(texts)
    with TemporaryDirectory() as name, ApacheKafka(Path(name) / "kafka") as kafka:
        with Cluster(kafka.address, Path(name)).with_topics() as cluster:
            _send(cluster, texts, options.posts)
            watch = cluster.start("watch", ready_when="Watch ready")
            started = _processor_seconds(watch.pid)
            watch.wait_for(lambda: "Looked for new words" in watch.output(), 3600, every=1)
            rate = options.posts / (_processor_seconds(watch.pid) - started)
            held = FindingsFile(Path(name) / "state").read().recent_texts
            print(f"watch: {options.posts:,} posts and one look, {rate:,.0f} a processor second", flush=True)
            print(f"watch: {held:,} posts held, at most {peak_megabytes(watch.pid)} MB", flush=True)
        with Cluster(kafka.address, Path(name)).with_topics() as cluster:
            agent = cluster.start_agent()
            started = _processor_seconds(agent.pid)
            _send(cluster, texts, _AGENTS_POSTS)
            cluster.wait_until_committed(agent, 3600)
            rate = _AGENTS_POSTS / (_processor_seconds(agent.pid) - started)
            print(f"agent: {_AGENTS_POSTS:,} posts, {rate:,.0f} a processor second")


def _send(cluster: Cluster, texts: list[str], count: int) -> None:
    with producer_client(cluster.kafka) as producer:
        for number, (value, when) in enumerate(_posts(texts, count)):
            producer.send(cluster.topics.posts_topic, value, timestamp_ms=int(1000 * when))
            if number % 10_000 == 0:
                producer.flush()
        producer.flush()


def _posts(texts: list[str], count: int) -> Iterator[tuple[bytes, float]]:
    """Each text is made distinct, since the watch counts copies once."""
    now = time.time()
    for number, text in zip(range(count), cycle(texts)):
        post = {"id": str(number), "author_id": str(number % 50_000), "text": f"{text} @u{number}"}
        yield orjson.dumps(post), now - _PAST_AGE_SECONDS * (number < _PAST_SHARE * count)


def _processor_seconds(pid: int) -> float:
    """On Linux."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main()
