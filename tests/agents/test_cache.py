import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import redis

from jointedi_agents.judging.cache.memory_store import MemoryStore
from jointedi_agents.judging.cache.redis_store import RedisStore
from jointedi_agents.judging.cache.scorer import CachedScorer
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_bench.drills.redis_server import redis_cluster
from jointedi_core.errors import JointEDIError
from jointedi_core.scorer import Candidate
from tests.doubles import FixedScorer

ONE = Candidate("we smoke ", "weed", " daily", "en", ("cannabis",))
MANY = [replace(ONE, after=str(number)) for number in range(50)]


def on_redis(server, model):
    return CachedScorer(model, RedisStore(CacheSettings(redis=server.url, cache_seconds=100)))


def test_repeats_are_scored_once():
    scorer = CachedScorer(model := FixedScorer(), MemoryStore(100))
    assert scorer.score([ONE] * 3) + scorer.score([ONE]) == FixedScorer().score([ONE] * 4)
    assert (model.batches, scorer.hits) == ([[ONE]], 3)


def test_the_key_changes_with_all_that_the_model_saw_and_with_its_version():
    scorer = CachedScorer(model := FixedScorer(), MemoryStore(100))
    scorer.score([ONE])
    changes = [{name: "zh"} for name in ("before", "term", "after", "language", "typed_as")] + [{"meanings": ("zh",)}]
    scorer.score([replace(ONE, **change) for change in changes] + [replace(ONE, before="we smoke w", term="eed")])
    model.version = "fixed-2"
    assert scorer.score([ONE])[0].model_version == "fixed-2"
    assert scorer.hits == 0


def test_threads_that_share_a_cache_lose_no_count():
    class Slowly(int):
        """Lets another thread in between reading a count and writing it, as Python may."""

        def __add__(self, other):
            time.sleep(0.01)
            return Slowly(int(self) + other)

    scorer = CachedScorer(FixedScorer(), MemoryStore(100))
    scorer.hits = scorer.scored = Slowly()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(scorer.score, [[each, each] for each in MANY[:8]]))
    assert (scorer.hits, scorer.scored) == (8, 8)


def test_memory_is_bounded_and_expires():
    store = MemoryStore(100, capacity=2)
    store.set_many({b"a": b"1", b"b": b"2"})
    store.get_many([b"a"])
    store.set_many({b"c": b"3"})
    assert store.get_many([b"a", b"b", b"c"]) == [b"1", None, b"3"]
    brief = MemoryStore(0.01)
    brief.set_many({b"a": b"1"})
    time.sleep(0.02)
    assert brief.get_many([b"a"]) == [None]


def test_redis_is_shared_read_once_a_batch_and_holds_no_text(redis_server):
    first, second = on_redis(redis_server, FixedScorer()), on_redis(redis_server, model := FixedScorer())
    verdicts = first.score(MANY)
    first.store.flush()
    assert (second.score(MANY), model.batches) == (verdicts, [])
    client = redis.Redis.from_url(redis_server.url)
    assert client.info("commandstats")["cmdstat_mget"]["calls"] == 2
    assert len(client.keys()) == len(MANY)
    assert all(0 < client.ttl(key) <= 100 and b"weed" not in key + client.get(key) for key in client.scan_iter())


def test_a_damaged_entry_is_a_miss(redis_server):
    zeros, too_sure = [[0], [0] * 15, [0] * 6, 0], [[7], [1] + [0] * 14, [], 0.5]
    not_numbers = str(too_sure).replace("7", "NaN"), str(too_sure).replace("7", '"nan"'), " ".join(["nan"] * 14)
    damaged = ["junk", b"\xff", "[1]", "null", '"four"', str([0] * 14), str(zeros), str(too_sure), *not_numbers]
    asked = MANY[: len(damaged)]
    scorer = on_redis(redis_server, model := FixedScorer())
    judgements = scorer.score(asked)
    scorer.store.flush()
    client = redis.Redis.from_url(redis_server.url)
    client.mset(dict(zip(client.keys(), damaged, strict=True)))
    assert (scorer.score(asked), model.batches[1]) == (judgements, asked)


def test_a_redis_cluster_is_used_whole_through_any_node(redis_installed, tmp_path):
    with redis_cluster(tmp_path) as nodes:
        first, second = on_redis(nodes[0], FixedScorer()), on_redis(nodes[1], model := FixedScorer())
        judgements = first.score(MANY)
        first.store.flush()
        assert (second.score(MANY), model.batches) == (judgements, [])
        assert all(redis.Redis.from_url(node.url).dbsize() for node in nodes)
        on_redis(nodes[2], model).store.check()
        nodes[2].kill()
        assert second.score(MANY) == judgements
        with pytest.raises(JointEDIError, match="Redis does not answer"):
            on_redis(nodes[0], model).store.check()


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_redis_changes_no_verdict(redis_server, fate):
    scorer = on_redis(redis_server, FixedScorer())
    verdicts = scorer.score(MANY)
    redis_server.signal(fate)
    assert scorer.score(MANY) == scorer.score(MANY) == verdicts
