"""`make scaling`: how time and memory grow with the input. Linux only, as it reads /proc."""

import random
import resource
import string
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from jointedi_bench.cluster import JOINTEDI, Cluster, clean_environment, peak_megabytes
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.drills.posts import numbered_posts
from jointedi_bench.drills.review_load import review_page
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import POST_CHARACTERS, RECORD_BYTES

_TEXTS = {
    "English": "The committee met late again and weeded out two bids. ",
    "Chinese": "今天的会议开得很晚，大家都走了以后我才回家。",
    "disguises": "w.e.e.d w33d ｗｅ\u200bｅｄ 女*拳 女👊 過世 ",
    "one letter": "a",
    "spelt out": "a ",
    "dots": "a.",
    "at signs": "@a",
    "marks": "e\u0301",
}
_PAST_LIMITS = {
    "record size": {"text": "x" * 8 * RECORD_BYTES},
    "post length": {"text": "x" * (POST_CHARACTERS + 1)},
    "terms, English": {"text": "weed, " * (POST_CHARACTERS // 6)},
    "terms, Chinese": {"text": "女拳" * (POST_CHARACTERS // 2)},
    "homophones": {"text": "黑轨" * (POST_CHARACTERS // 2)},
}
_GIGABYTE = 2**30


def _best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def text_length() -> None:
    print("Folding and matching, CPU µs a character at 2,000, 20,000 and 200,000 characters")
    find = Lexicon.packaged().matcher.find
    for name, unit in _TEXTS.items():
        texts = [(unit * size)[:size] for size in (2_000, 20_000, 200_000)]
        print(f"  {name:<12}", *(f"{1e6 * _best_seconds(partial(find, text)) / len(text):6.2f}" for text in texts))


def lexicon_size() -> None:
    rng = random.Random(0)
    packaged = Lexicon.packaged().entries
    texts = [post["text"] for post in numbered_posts(20_000)]
    common = [chr(code) for code in range(0x4E00, 0x9FA6) if len(chr(code).encode("gb2312", "ignore")) == 2]
    base = rng.sample(packaged, 1_500)
    made_up = [
        replace(entry, term="".join(rng.choices(letters, k=rng.randint(*sizes))), forms=(), allow=())
        for entry in rng.choices(packaged, k=48_500)
        for letters, sizes in [(string.ascii_lowercase, (5, 10)) if entry.language == "en" else (common, (2, 4))]
    ]
    print("Matching, CPU µs a post")
    for entries in (base, base + made_up):
        find = Lexicon(entries).matcher.find
        print(f"  {len(entries):>6,} entries {1e6 * _best_seconds(partial(_each, find, texts)) / len(texts):6.1f}")


def _each(work: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        work(text)


def _scan(path: Path, memory_cap: int = resource.RLIM_INFINITY) -> tuple[float, int, int]:
    """Seconds, peak MB and exit status."""
    started = time.monotonic()
    child = subprocess.Popen(
        [*JOINTEDI, "scan", path],
        env=clean_environment(state_dir=path.parent / "state"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap)),
    )
    peak = 0
    while child.poll() is None:
        peak = max(peak, peak_megabytes(child.pid) or 0)
        time.sleep(0.01)
    return time.monotonic() - started, peak, child.returncode


def file_size(folder: Path) -> None:
    print("scan, start to finish")
    for count in (50_000, 500_000):
        (path := folder / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, numbered_posts(count))))
        seconds, peak, _ = _scan(path)
        print(f"  {count:>7,} posts {seconds:6.1f} s {peak:5} MB")


def refusals(folder: Path) -> None:
    print("scan under a cap of 1 GB: seconds more than for one short post, and exit status")
    path = folder / "large.jsonl"
    records = {name: orjson.dumps(record) for name, record in _PAST_LIMITS.items()}
    for name, record in (records | {"nesting": b'{"a":' * 500_000}).items():
        path.write_bytes(orjson.dumps({"text": "hello" if record.isascii() else "你好"}))
        start_up, _, _ = _scan(path, _GIGABYTE)
        path.write_bytes(record)
        seconds, _, status = _scan(path, _GIGABYTE)
        print(f"  {name:<15}{max(0, seconds - start_up):5.2f} s  {status}")


def backlog(folder: Path) -> None:
    print("One agent on Apache Kafka, from ready until the backlog is committed")
    with ApacheKafka(folder / "kafka") as broker:
        for count in (20_000, 200_000):
            with Cluster(broker.address, folder).with_topics() as cluster:
                cluster.send((None, orjson.dumps(post)) for post in numbered_posts(count))
                agent = cluster.start_agent()
                started = time.monotonic()
                cluster.wait_until_committed(agent, 900)
                print(f"  {count:>7,} posts {time.monotonic() - started:6.1f} s {peak_megabytes(agent.pid):5} MB")


def main() -> None:
    text_length()
    lexicon_size()
    with TemporaryDirectory() as folder:
        for measure in (refusals, file_size, backlog, review_page):
            measure(Path(folder))


if __name__ == "__main__":
    main()
