"""What every Scorer promises."""

import shutil

import pytest

from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.client import RemoteScorer
from jointedi_agents.judging.remote.pool import WorkerPool
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.judging.scorers import open_model, with_cache
from jointedi_bench.cluster import JOINTEDI, clean_environment
from jointedi_bench.drills.redis_server import RedisServer
from jointedi_bench.process import Process, free_port
from jointedi_core.categories import CATEGORIES
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.scorer import Candidate
from jointedi_core.settings import ModelSettings

CANDIDATES = [
    Candidate("we smoke ", "weed", " daily", "en", ("cannabis", "a cigarette", "大麻")),
    Candidate("pull that ", "weed", "", "en"),
    Candidate("", "走了", "", "zh", ("to die",)),
    Candidate("很长的话 " * 200, "女拳", " and more" * 200, "zh", ("a slur",), "女👊"),
    Candidate("</s> \0 ", " ", "🫠", "en"),
    Candidate("", "a long sentence " * 50, "", "en", asks_risk=True),
]
ON_REDIS = pytest.param("redis cache", marks=pytest.mark.service)


@pytest.fixture(scope="module", params=["onnx", "torch", "seq2seq", "remote", "pool", "memory cache", ON_REDIS])
def scorer(request, bundled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    match request.param:
        case "onnx":
            yield bundled
        case "torch":
            yield request.getfixturevalue("bundled_on_torch")
        case "seq2seq":
            model = shutil.copytree(request.getfixturevalue("tiny_mbart"), folder / "model")
            Manifest(architecture="seq2seq", parent="tiny", window=64).write(model)
            yield load_scorer(model)
        case "remote":
            command = [*JOINTEDI, "worker", "--port", str(port := free_port())]
            with Process(command, folder / "worker.log", ready_when="Worker ready", environment=clean_environment()):
                yield RemoteScorer(RemoteSettings(worker=f"http://127.0.0.1:{port}"))
        case "pool":
            yield WorkerPool([bundled, bundled])
        case "memory cache":
            yield with_cache(open_model(ModelSettings(), RemoteSettings()), CacheSettings())
        case "redis cache":
            request.getfixturevalue("redis_installed")
            with RedisServer(folder) as server:
                yield with_cache(bundled, CacheSettings(redis=server.url))


def test_nothing_in_nothing_out(scorer):
    assert scorer.score([]) == []


def numbers(judgement):
    return (*judgement.senses, *judgement.categories, *judgement.stances)


def test_each_candidate_gets_probabilities_under_the_models_version(scorer):
    for candidate, judgement in zip(CANDIDATES, scorer.score(CANDIDATES), strict=True):
        assert (len(judgement.senses), len(judgement.categories)) == (len(candidate.meanings) or 1, len(CATEGORIES))
        assert all(0 <= number <= 1 for number in numbers(judgement))
        assert sum(judgement.categories) == pytest.approx(sum(judgement.stances) or 1, abs=2e-3)
        assert judgement.model_version == scorer.version != ""


def test_a_judgement_depends_on_neither_batch_nor_order(scorer):
    alone = [scorer.score([candidate])[0] for candidate in CANDIDATES]
    together = scorer.score(CANDIDATES[::-1] * 2)
    assert len(set(map(numbers, alone))) == len(CANDIDATES)
    for one, other in zip(alone[::-1] * 2, together, strict=True):
        assert numbers(one) == pytest.approx(numbers(other), abs=1e-3)
