import asyncio
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from jointedi_agents.judging.remote.client import ModelCrash, RemoteScorer
from jointedi_agents.judging.remote.pool import WorkerPool
from jointedi_agents.judging.remote.settings import RemoteSettings, WorkerSettings
from jointedi_agents.service.serving import check_exposure
from jointedi_agents.worker.batcher import Batcher
from jointedi_agents.worker.server import create_app
from jointedi_bench.process import free_port
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.limits import WORKER_REQUEST_BYTES, WORKER_REQUEST_CANDIDATES
from jointedi_core.scorer import Candidate
from tests.doubles import FixedScorer

# Ten tokens, by the batcher's count.
ONE = Candidate("x" * 36, "weed", "", "en")
POISON = replace(ONE, before="poison ")


def ask_together(requests, *, budget=1000, capacity=100, abandon=()):
    """All are queued before the model starts, as when it was busy."""

    async def scenario():
        batcher = Batcher(model := FixedScorer(), budget, capacity)
        asked = [asyncio.create_task(batcher.score(request)) for request in requests]
        await asyncio.sleep(0)
        for index in abandon:
            asked[index].cancel()
        running = asyncio.create_task(batcher.run())
        answers = await asyncio.gather(*asked, return_exceptions=True)
        running.cancel()
        return [len(a) if isinstance(a, list) else type(a) for a in answers], list(map(len, model.batches))

    return asyncio.run(scenario())


def test_callers_share_batches_up_to_the_budget():
    assert ask_together([[ONE] * 2, [ONE] * 3, [ONE], [ONE] * 9], budget=50) == ([2, 3, 1, 9], [5, 1, 9])


def test_an_abandoned_request_is_not_scored():
    assert ask_together([[ONE] * 2, [ONE]], abandon=[0]) == ([asyncio.CancelledError, 1], [1])


def test_overload_is_refused():
    assert ask_together([[ONE] * 3, [ONE] * 3], capacity=5)[0] == [3, ScorerUnavailable]


def test_a_crash_reaches_only_its_caller():
    assert ask_together([[ONE], [POISON], [ONE]])[0] == [1, RuntimeError, 1]


def with_server(app, scenario):
    async def run():
        async with TestClient(TestServer(app)) as client:
            return await scenario(client)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("request_options", "status", "cause"),
    [
        ({"json": {"candidates": [asdict(ONE)] * (WORKER_REQUEST_CANDIDATES + 1)}}, 413, "512"),
        ({"json": {"candidates": [asdict(replace(ONE, after="x" * WORKER_REQUEST_BYTES))]}}, 413, "4 MiB"),
        ({"json": {"candidates": [{"term": 1}]}}, 400, "required"),
        ({"data": "{}"}, 415, "application/json"),
        ({"json": {"candidates": [asdict(POISON)]}}, 422, "RuntimeError"),
    ],
)
@pytest.mark.filterwarnings("ignore:Sending a large body")
def test_a_refusal_names_its_cause(request_options, status, cause):
    async def scenario(client):
        response = await client.post("/v3/score", **request_options)
        return response.status, (await response.json())["error"]

    answered, reason = with_server(create_app(FixedScorer(), WorkerSettings()), scenario)
    assert (answered, cause in reason, "poison" in reason) == (status, True, False)


def test_the_token_is_checked():
    async def scenario(client):
        def ask(token):
            return RemoteScorer(RemoteSettings(worker=str(client.make_url("")), worker_token=token)).score([ONE] * 300)

        for wrong in (None, "guess"):
            with pytest.raises(JointEDIError, match="refuses the token"):
                await asyncio.to_thread(ask, wrong)
        return await asyncio.to_thread(ask, "right")

    assert len(with_server(create_app(FixedScorer(), WorkerSettings(worker_token="right")), scenario)) == 300


def test_a_request_that_keeps_taking_the_worker_down_is_convicted():
    async def hang_up(request):
        request.transport.abort()
        return web.Response()

    async def scenario(client):
        scorer = RemoteScorer(RemoteSettings(worker=str(client.make_url(""))))
        for expected in (ScorerUnavailable, ScorerUnavailable, ScorerUnavailable, ModelCrash):
            with pytest.raises(expected):
                await asyncio.to_thread(scorer.score, [ONE])

    app = web.Application()
    app.router.add_post("/v3/score", hang_up)
    with_server(app, scenario)


def test_a_request_that_only_went_down_beside_a_deadly_one_is_not_convicted():
    open_requests = set()

    async def die_of_poison(request):
        open_requests.add(transport := request.transport)
        is_deadly = b"poison" in await request.read()
        await asyncio.sleep(0.2 if is_deadly else 0.4)
        for each in open_requests if is_deadly else ():
            each.abort()
        open_requests.discard(transport)
        return web.json_response({"judgements": list(map(asdict, FixedScorer().score([ONE])))})

    async def scenario(client):
        scorer = RemoteScorer(RemoteSettings(worker=str(client.make_url(""))))

        async def outcome(candidate):
            while True:
                with suppress(ScorerUnavailable):
                    return len(await asyncio.to_thread(scorer.score, [candidate]))

        return await asyncio.gather(outcome(POISON), outcome(ONE), return_exceptions=True)

    app = web.Application()
    app.router.add_post("/v3/score", die_of_poison)
    deadly, harmless = with_server(app, scenario)
    assert (type(deadly), harmless) == (ModelCrash, 1)


def test_an_absent_worker_convicts_no_request():
    scorer = RemoteScorer(RemoteSettings(worker=f"http://127.0.0.1:{free_port()}"))
    for _ in range(5):
        with pytest.raises(ScorerUnavailable):
            scorer.score([ONE])


@pytest.mark.parametrize(("token", "cause"), [(None, "JOINTEDI_WORKER_TOKEN"), ("t", "in clear")])
def test_beyond_loopback_it_wants_a_token_and_tls(token, cause):
    with pytest.raises(JointEDIError, match=cause):
        check_exposure(WorkerSettings(host="0.0.0.0", worker_token=token).listener)


def test_a_worker_that_crashes_on_anything_costs_no_post():
    class Broken(FixedScorer):
        def score(self, candidates):
            raise ModelCrash

    for workers in ([Broken(), FixedScorer()], [FixedScorer(), Broken()]):
        assert len(WorkerPool(workers).score([ONE] * 4)) == 4


def test_a_worker_whose_model_fails_on_anything_ends():
    program = """
from tests.agents.test_worker import ONE, FixedScorer, WorkerSettings, asdict, create_app, with_server
(model := FixedScorer()).score = lambda _: 1 / 0
request = {"candidates": [asdict(ONE)]}
with_server(create_app(model, WorkerSettings()), lambda client: client.post("/v3/score", json=request))
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True)
    assert (result.returncode, b"fails on any input" in result.stdout) == (1, True)


def test_a_pool_shares_a_batch_out_and_outlasts_a_worker():
    absent = RemoteScorer(RemoteSettings(worker=f"http://127.0.0.1:{free_port()}"))
    one, other = FixedScorer(version="one"), FixedScorer(version="other")
    pool = WorkerPool([absent, one, other])
    assert [verdict.model_version for verdict in pool.score([ONE] * 5)] == ["one"] * 4 + ["other"]
    assert (pool.version, pool.score([])) == ("one", [])
    with pytest.raises(ScorerUnavailable):
        WorkerPool([absent, absent]).score([ONE])
