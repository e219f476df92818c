import io
import os
import shutil
import subprocess
import sys
from functools import partial
from unittest.mock import patch

import pytest
from hypothesis import settings

from jointedi.cli.main import main
from jointedi_bench.cluster import JOINTEDI, Cluster, clean_environment
from jointedi_bench.drills.apache_kafka import ApacheKafka, kafka_jars
from jointedi_bench.drills.redis_server import RedisServer
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.registry import BUNDLED_MODEL
from jointedi_core.scorer import Candidate

# The tests' networks are tiny, and run beside other tests, so torch's threads would only wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=300, database=None)
settings.load_profile("seeded")

SERVICE_FIXTURES = {"kafka_installed", "redis_installed", "browser"}


# Before `-m` chooses among the tests.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVICE_FIXTURES.intersection(item.fixturenames):
            item.add_marker("service")


def need(service):
    """A service that this machine cannot have skips its tests, except under CI."""
    try:
        return service()
    except JointEDIError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def kafka_installed():
    need(kafka_jars)


@pytest.fixture(scope="session")
def redis_installed(tmp_path_factory):
    need(lambda: RedisServer(tmp_path_factory.getbasetemp()))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    from tests.certificates import make_certificates

    return need(lambda: make_certificates(tmp_path_factory.mktemp("certificates")))


@pytest.fixture(scope="session")
def kafka(kafka_installed, certificates, tmp_path_factory):
    """One broker for all tests, with a listener of each kind."""
    from tests.certificates import secured_listeners

    listeners, options = secured_listeners(certificates)
    options["properties"]["log.cleaner.backoff.ms"] = 500
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), listeners=listeners, **options) as broker:
        broker.listeners = {name: f"127.0.0.1:{port}" for name, port in listeners.items()}
        yield broker


@pytest.fixture
def cluster(kafka, tmp_path):
    with Cluster(kafka.address, tmp_path).with_topics() as cluster:
        yield cluster


@pytest.fixture
def redis_server(redis_installed, tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def bundled():
    return load_scorer()


@pytest.fixture(scope="session")
def bundled_on_torch(bundled):
    import torch

    from jointedi_core.models.compact import torch_runner
    from jointedi_core.models.compact.scorer import CompactScorer

    load = partial(torch_runner.TorchRunner.load, device=torch.device("cpu"), window=8)
    # Warming up with tall batches takes seconds, and serves only a GPU.
    with patch.object(torch_runner, "_RECORDED_HEIGHTS", (1,)):
        scorer = CompactScorer.load(BUNDLED_MODEL, bundled.manifest, load)
        scorer.score([Candidate("", "a", "", "en"), Candidate("", "一", "", "zh")])
    return scorer


@pytest.fixture(scope="session")
def detector(bundled):
    return Detector(bundled)


@pytest.fixture(scope="session")
def tiny_mbart(tmp_path_factory):
    from tests.tiny_models import make_tiny_mbart

    return make_tiny_mbart(tmp_path_factory.mktemp("tiny-mbart"))


@pytest.fixture
def store(tmp_path):
    return FeedbackStore(Database(tmp_path / "store" / "feedback.sqlite"))


# Not for the session: while it is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    def find():
        for name in ("chromium", "chromium-browser", "google-chrome"):
            if path := shutil.which(name):
                return path
        raise JointEDIError("`chromium` is not on the PATH; install Chromium.")

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need(find))


@pytest.fixture(scope="session", autouse=True)
def no_state_of_the_developer(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder. Keywords become JOINTEDI_* variables."""

    def run(*arguments, stdin="", **variables):
        environment = clean_environment(state_dir=tmp_path / "state", **variables)
        command = [*JOINTEDI, *map(str, arguments)]
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 300}
        return subprocess.run(command, input=stdin, cwd=tmp_path, env=environment, **options)

    return run


@pytest.fixture
def cli_in_process(tmp_path, monkeypatch):
    """As `cli`, without the start of a process. Not for a command that serves, or sets up logs or signals."""

    def run(*arguments, stdin="", **variables):
        environment = clean_environment(state_dir=tmp_path / "state", **variables)
        given = {"stdin": stdin.encode(), "stdout": b"", "stderr": b""}
        streams = {name: io.TextIOWrapper(io.BufferedRandom(io.BytesIO(given[name])), "utf-8") for name in given}
        with (
            patch.dict(os.environ, environment, clear=True),
            patch.multiple(sys, argv=["jointedi", *map(str, arguments)], **streams),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        for stream in (outputs := [streams["stdout"], streams["stderr"]]):
            stream.flush()
        written = (stream.buffer.raw.getvalue().decode() for stream in outputs)
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *written)

    monkeypatch.chdir(tmp_path)
    return run
