"""An agent judges batches side by side, and still publishes and acknowledges them in order."""

import asyncio
from threading import Event
from types import SimpleNamespace

import pytest

from jointedi_agents.judging.cache.memory_store import MemoryStore
from jointedi_agents.judging.cache.scorer import CachedScorer
from jointedi_agents.kafka.settings import TopicSettings
from jointedi_agents.service.probes import HEALTH
from jointedi_agents.stream.agent import Agent
from jointedi_agents.stream.faust_overrides import Bundle, Uncommitted
from jointedi_agents.stream.judging import BatchJudge
from jointedi_agents.stream.publishing import Publisher
from jointedi_agents.stream.routing import Router
from jointedi_agents.stream.settings import BatchSettings
from jointedi_agents.stream.totals import Totals
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.inputs.reader import PostReader
from jointedi_core.pipeline import Pipeline
from tests.doubles import FixedScorer


class Scene:
    """Stands in for Faust's stream and producer. Each text is a batch, and the model first calls `before` with it."""

    def __init__(self, texts, before):
        self.app = SimpleNamespace(producer=self)
        self.published, self.acknowledged, self.judged = [], [], []
        self.uncommitted = Uncommitted()
        self._events = [self._event(offset, text) for offset, text in enumerate(texts)]
        self._before = before

    def _event(self, offset, text):
        value = b'{"id": "%d", "text": "%s weed"}' % (offset, text.encode())
        record = SimpleNamespace(
            topic="posts", partition=0, timestamp=0, headers=(), offset=offset, key=None, value=value
        )
        self.uncommitted.fetched(bundle := Bundle.of([record]))
        return SimpleNamespace(message=SimpleNamespace(value=bundle))

    def start(self):
        scorer = CachedScorer(SimpleNamespace(version="fixed-1", score=self._score), MemoryStore(100))
        router = Router(TopicSettings(), with_samples=False)
        judge = BatchJudge(PostReader(), lambda: Pipeline(Detector(scorer)), router)
        agent = Agent(judge, Publisher(10**6, router.in_place_of), Totals(scorer), BatchSettings(batch_records=1))
        return asyncio.create_task(agent.consume(self))

    def _score(self, candidates):
        self._before(text := candidates[0].before.strip())
        self.judged.append(text)
        return FixedScorer().score(candidates)

    async def noack_take(self, *_, **__):
        yield self._events

    async def send(self, _, key, *__):
        self.published.append(int(key))
        return asyncio.sleep(0)

    async def ack(self, event):
        self.acknowledged.append(event.message.value.first_offset)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


@pytest.fixture(autouse=True)
def started(monkeypatch):
    monkeypatch.setattr(HEALTH, "started", True)


@pytest.mark.parametrize("is_away", [False, True])
def test_batches_that_are_judged_first_wait_for_the_one_before_them(is_away):
    go_on = Event()

    def hold_back(text):
        if text == "first" and not go_on.wait(0 if is_away else 60):
            raise ScorerUnavailable("away")

    async def scenario():
        scene = Scene(["first", "second", "third", "fourth", "fifth"], hold_back)
        consuming = scene.start()
        await until(lambda: len(scene.judged) == 3)
        await asyncio.sleep(0.1)
        held = set(scene.judged), scene.published[:], scene.acknowledged[:], scene.uncommitted.settle()
        probes = HEALTH.live, HEALTH.ready
        go_on.set()
        await consuming
        await until(lambda: len(scene.acknowledged) == 5)
        assert held == ({"second", "third", "fourth"}, [], [], None)
        assert (probes, HEALTH.ready) == ((True, not is_away), True)
        assert (scene.published, scene.acknowledged, scene.uncommitted.settle()) == ([*range(5)], [*range(5)], 5)

    asyncio.run(scenario())


def test_an_error_in_judging_ends_the_agent_and_no_commit_passes_its_batch(monkeypatch):
    monkeypatch.setattr("jointedi_agents.stream.agent.end_process", (endings := []).append)

    def refuse(text):
        if text == "second":
            raise JointEDIError("refused")

    async def scenario():
        await (scene := Scene(["first", "second", "third"], refuse)).start()
        await until(lambda: endings and 0 in scene.acknowledged)
        assert (endings, scene.uncommitted.settle()) == (["refused"], 1)

    asyncio.run(scenario())
