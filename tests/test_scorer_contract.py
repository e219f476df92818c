"""What every Scorer promises."""

import shutil

import pytest
import torch

from jointedi_agents.brokers.process import Process, free_port
from jointedi_agents.brokers.redis_server import RedisServer
from jointedi_agents.scorers import open_model, with_cache
from jointedi_agents.settings import CacheSettings, RemoteSettings
from jointedi_agents.worker.client import RemoteScorer
from jointedi_agents.worker.pool import WorkerPool
from jointedi_bench.cluster import JOINTEDI, clean_environment
from jointedi_core.categories import LABELS
from jointedi_core.models.compact.torch_scorer import TorchScorer
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL
from jointedi_core.scorer import Candidate
from jointedi_core.settings import ModelSettings

CANDIDATES = [
    Candidate("we smoke ", "weed", " daily", "en", "cannabis"),
    Candidate("pull that ", "weed", "", "en"),
    Candidate("", "走了", "", "zh", "to die"),
    Candidate("很长的话 " * 200, "女拳", " and more" * 200, "zh", "a slur", "女👊"),
    Candidate("</s> \0 ", " ", "🫠", "en"),
]


@pytest.fixture(scope="module", params=["onnx", "torch", "seq2seq", "remote", "pool", "memory cache", "redis cache"])
def scorer(request, bundled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    match request.param:
        case "onnx":
            yield bundled
        case "torch":
            yield TorchScorer.load(BUNDLED_MODEL, bundled.manifest, torch.device("cpu"))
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


def test_each_candidate_gets_a_distribution_under_the_models_version(scorer):
    verdicts = scorer.score(CANDIDATES)
    assert len(verdicts) == len(CANDIDATES)
    for verdict in verdicts:
        assert len(verdict.probabilities) == len(LABELS)
        assert sum(verdict.probabilities) == pytest.approx(1, abs=1e-4)
        assert verdict.model_version == scorer.version != ""


def test_a_verdict_depends_on_neither_batch_nor_order(scorer):
    alone = [scorer.score([candidate])[0] for candidate in CANDIDATES]
    together = scorer.score(CANDIDATES[::-1] * 2)
    assert len({verdict.probabilities for verdict in alone}) == len(CANDIDATES)
    for one, other in zip(alone[::-1] * 2, together, strict=True):
        assert one.probabilities == pytest.approx(other.probabilities, abs=1e-3)
