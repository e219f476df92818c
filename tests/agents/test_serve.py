import asyncio
import gzip
import json
import threading
from pathlib import Path

import httpx
import jsonschema
import openapi_spec_validator
import pytest
from aiohttp import ClientPayloadError
from aiohttp.test_utils import TestClient, TestServer

from jointedi_agents.serve.checker import Checker
from jointedi_agents.serve.diagnosis import diagnose_serve
from jointedi_agents.serve.protocol import openapi_document
from jointedi_agents.serve.server import CheckServer
from jointedi_agents.serve.settings import ServeCallerSettings, ServeSettings
from jointedi_agents.service.serving import listening
from jointedi_agents.service.tls import tls_context
from jointedi_bench.cluster import JOINTEDI, clean_environment, json_lines
from jointedi_bench.process import Process, free_port
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.inputs.reader import PostReader
from jointedi_core.limits import CHECK_HEAVY_AT_ONCE, CHECK_LIGHT_AT_ONCE, CHECK_RECORDS, RECORD_BYTES
from jointedi_core.pipeline import Pipeline
from tests.doubles import FixedScorer
from tests.lives import LIVES

DOCUMENT = openapi_document()
JSON = {"Content-Type": "application/json"}
POST = {"id": "1", "text": "anyone got weed for sale"}


def assert_as_documented(status, answer):
    content = DOCUMENT["paths"]["/v1/check"]["post"]["responses"][str(status)]["content"]
    jsonschema.validate(answer, content["application/json"]["schema"] | {"components": DOCUMENT["components"]})


def with_client(scenario, scorer=None):
    pipeline = Pipeline(Detector(scorer or FixedScorer()))

    async def run():
        server = CheckServer(Checker(PostReader(), lambda: pipeline), ServeSettings().listener)
        async with TestClient(TestServer(server.app)) as client:

            async def ask(**options):
                response = await client.post("/v1/check", **options)
                assert_as_documented(response.status, answer := await response.json())
                return response.status, answer

            return await asyncio.wait_for(scenario(ask), 120)

    return asyncio.run(run())


async def in_chunks(body):
    yield body[:5]
    yield body[5:]


def test_the_document_is_valid_openapi():
    openapi_spec_validator.validate(DOCUMENT)
    with pytest.raises(jsonschema.ValidationError):
        assert_as_documented(200, {"flags": [{"term": "weed"}]})


@pytest.mark.parametrize(
    "options",
    [
        lambda body: {"data": b"\xef\xbb\xbf" + body, "headers": JSON},
        lambda body: {"data": in_chunks(body), "headers": JSON},
        lambda body: {"data": gzip.compress(body), "headers": JSON | {"Content-Encoding": "gzip"}},
        lambda body: {"data": body + b" " * 100_000, "headers": {"Content-Type": "application/activity+json"}},
    ],
)
def test_a_body_may_come_in_any_usual_way(options):
    status, answer = with_client(lambda ask: ask(**options(json.dumps(POST).encode())))
    assert (status, [flag["term"] for flag in answer["flags"]]) == (200, ["weed"])


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (lambda: {"data": json.dumps(POST)}, 415, "application/json"),
        (lambda: {"data": "{", "headers": JSON}, 400, "not JSON"),
        (lambda: {"data": "", "headers": JSON}, 400, "not JSON"),
        (lambda: {"data": "[" * 5000 + "]" * 5000, "headers": JSON}, 400, "nested"),
        (lambda: {"json": {"text": "x" * RECORD_BYTES}}, 413, "4 MiB"),
        (lambda: {"data": in_chunks(b" " * (RECORD_BYTES + 1)), "headers": JSON}, 413, "4 MiB"),
        (lambda: {"json": [POST] * (CHECK_RECORDS + 1)}, 413, "1,000 records"),
        (lambda: {"json": [{"text": "weed, " * 500}] * 21}, 413, "10,000 uses"),
        (lambda: {"json": {"id": "1", "wording": "weed"}}, 422, "text_field"),
        (lambda: {"json": [[POST] * CHECK_RECORDS, [[POST]]]}, 413, "1,000 records"),
        (lambda: {"json": [{"data": [POST] * CHECK_RECORDS}, POST]}, 413, "1,000 records"),
        (lambda: {"json": {"data": [POST] * (CHECK_RECORDS + 1)}}, 413, "1,000 records"),
        (lambda: {"json": [{"text": "weed, " * 400, "id": "x" * 16_000}] * 3}, 413, "16 MiB"),
        (lambda: {"json": {}}, 422, "text_field"),
        (lambda: {"json": [POST, {}]}, 422, "record 2"),
        (lambda: {"json": [POST, None]}, 422, "record 2"),
        (
            lambda: {"json": [POST, {"wording": "weed"}]},
            422,
            "2 was not judged: it has no text field",
        ),
        (lambda: {"json": [[POST, {"wording": "weed"}]]}, 422, "only wording"),
        (lambda: {"json": {"data": [POST, {"wording": "weed"}]}}, 422, "only wording"),
        (lambda: {"json": "weed"}, 422, "not a JSON object"),
    ],
)
@pytest.mark.filterwarnings("ignore:Sending a large body")
def test_a_refusal_names_its_cause(options, status, cause):
    given, answer = with_client(lambda ask: ask(**options()))
    assert given == status
    assert cause in answer["error"]


def test_a_record_that_fails_is_named_and_the_others_are_judged():
    status, answer = with_client(lambda ask: ask(json=[POST, {"text": "poison weed"}, {"text": "coke"}]))
    assert (status, [each["record"] for each in answer["failures"]]) == (422, [2])
    assert [(flag["post_id"], flag["term"]) for flag in answer["flags"]] == [("1", "weed"), ("3", "coke")]


@pytest.mark.parametrize("records", [[], {"text": ""}, {"id": "1", "text": None}, [[POST]] * CHECK_RECORDS])
def test_what_has_nothing_to_miss_and_is_within_the_limits_is_answered(records):
    assert with_client(lambda ask: ask(json=records))[0] == 200


def assert_cut_off_after(meanwhile):
    """A caller who has not read an answer of 14 MiB."""
    pipeline, wordy = Pipeline(Detector(FixedScorer())), [{"text": "weed, " * 450, "id": "x" * 16_000}] * 2

    async def run():
        server = CheckServer(Checker(PostReader(), lambda: pipeline), ServeSettings().listener)
        async with TestClient(TestServer(server.app)) as client:
            unread = await client.post("/v1/check", json=wordy)
            await meanwhile(lambda: client.post("/v1/check", json=wordy))
            with pytest.raises(ClientPayloadError):
                await unread.read()

    asyncio.run(run())


def test_a_caller_who_does_not_read_gives_way_to_one_who_does(monkeypatch):
    monkeypatch.setattr("jointedi_agents.serve.answer_sender.CHECK_UNREAD_BYTES", 20 * 2**20)

    async def another_reads(ask):
        assert len((await (await ask()).json())["flags"]) == 900

    assert_cut_off_after(another_reads)


def test_a_caller_who_does_not_read_is_cut_off_in_time(monkeypatch):
    monkeypatch.setattr("jointedi_agents.serve.answer_sender.CHECK_ANSWER_SECONDS", 0.1)
    assert_cut_off_after(lambda _: asyncio.sleep(0.3))


def test_a_model_that_is_away_is_no_clean_post():
    class Away(FixedScorer):
        def score(self, candidates):
            raise ScorerUnavailable("The worker does not answer.")

    assert with_client(lambda ask: ask(json=POST), Away()) == (503, {"error": "The worker does not answer."})


class HeldScorer(FixedScorer):
    """Answers about "coke" only once it is let go."""

    def __init__(self):
        super().__init__()
        self.let_go = threading.Event()

    def score(self, candidates):
        if candidates[0].term == "coke":
            self.let_go.wait(120)
        return super().score(candidates)


def test_heavy_requests_hold_up_no_light_one_and_one_too_many_is_refused_at_once():
    scorer = HeldScorer()

    async def scenario(ask):
        heavy = [asyncio.create_task(ask(json={"text": "coke, " * 40})) for _ in range(CHECK_HEAVY_AT_ONCE + 1)]
        (refused,), _ = await asyncio.wait(heavy, return_when=asyncio.FIRST_COMPLETED)
        light, _ = await ask(json=POST)
        scorer.let_go.set()
        return refused.result()[0], light, sorted(status for status, _ in await asyncio.gather(*heavy))

    assert with_client(scenario, scorer) == (503, 200, [200] * CHECK_HEAVY_AT_ONCE + [503])
    assert max(map(len, scorer.batches)) <= 16


def test_one_light_request_too_many_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("jointedi_agents.serve.server.CHECK_LIGHT_AT_ONCE", places := CHECK_LIGHT_AT_ONCE // 16)
    scorer = HeldScorer()

    async def scenario(ask):
        asked = [asyncio.create_task(ask(json={"text": "coke"})) for _ in range(places + 1)]
        (refused,), _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
        scorer.let_go.set()
        await asyncio.gather(*asked)
        return refused.result()[0], (await ask(json=POST))[0]

    assert with_client(scenario, scorer) == (503, 200)


@pytest.mark.parametrize("with_tls", [False, True])
def test_one_connection_too_many_is_told_so_and_closed_and_the_others_go_on(with_tls, certificates, monkeypatch):
    monkeypatch.setattr("jointedi_agents.service.admission.HTTP_CONNECTIONS", 2)
    secrets = {"serve_cert": certificates / "server.pem", "serve_key": certificates / "server.key"} if with_tls else {}
    listener, pipeline = ServeSettings(port=0, **secrets).listener, Pipeline(Detector(FixedScorer()))
    context = tls_context(certificates / "ca.pem")

    async def run():
        async with listening(CheckServer(Checker(PostReader(), lambda: pipeline), listener).app, listener) as url:
            first, second, late = (
                httpx.AsyncClient(base_url=url, verify=context, timeout=120, trust_env=False) for _ in range(3)
            )
            assert [(await each.post("/v1/check", json=POST)).status_code for each in (first, second)] == [200, 200]
            refused = await late.post("/v1/check", json=[POST] * 1000)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert_as_documented(503, refused.json())
            assert "limit of 2 open connections" in refused.json()["error"]

            reader, silent = await asyncio.open_connection(
                "127.0.0.1", httpx.URL(url).port, ssl=context if with_tls else None
            )
            assert await reader.read() == b""
            silent.close()

            assert (await first.post("/v1/check", json=POST)).status_code == 200
            await second.aclose()
            while (await late.post("/v1/check", json=POST)).status_code != 200:
                await asyncio.sleep(0.01)
            await asyncio.gather(first.aclose(), late.aclose())

    asyncio.run(asyncio.wait_for(run(), 60))


def test_beyond_loopback_it_needs_a_token(cli):
    result = cli("serve", "--host", "0.0.0.0")
    assert result.returncode == 1
    assert "JOINTEDI_SERVE_TOKEN" in result.stderr


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("serve"), free_port()
    (lexicon := folder / "team.csv").write_text("term,category,meaning,always\n")
    environment = clean_environment(state_dir=folder, serve_port=port, serve_token="sesame", lexicon=lexicon)
    with (
        Process([*JOINTEDI, "serve"], folder / "log", ready_when="Ready for checks", environment=environment) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as http,
    ):
        http.headers["Authorization"] = "Bearer sesame"
        server.http, server.lexicon, server.url = http, lexicon, f"http://127.0.0.1:{port}"
        yield server
        assert server.stop() == 0
        assert "weed" not in server.output()


def test_it_gives_exactly_the_flags_of_scan(running, cli):
    samples = json_lines((Path(__file__).parents[2] / "jointedi/cli/sample_posts.jsonl").read_bytes())
    records = [{"text": "selling w33d, dm me"}, *samples, *(record for life in LIVES.values() for record in life)]
    scanned = json_lines(cli("scan", stdin="\n".join(map(json.dumps, records))).stdout)
    assert len(scanned) > 20
    assert running.http.post("/v1/check", json=records).json() == {"flags": scanned}
    assert running.http.post("/v1/check", json=records[0]).json() == {"flags": scanned[:1]}


def test_only_the_probes_and_the_document_need_no_token(running):
    with httpx.Client(base_url=running.url, trust_env=False) as stranger:
        assert stranger.post("/v1/check", json=POST).status_code == 401
        statuses = [stranger.get(path).status_code for path in ("/live", "/ready", "/openapi.json", "/metrics")]
    assert statuses == [200, 200, 200, 401]
    assert 'jointedi_checks_total{status="401"} 1.0' in running.http.get("/metrics").text


def test_doctor_names_what_is_wrong_with_it(running):
    assert "is ready" in diagnose_serve(ServeCallerSettings(serve_url=running.url, serve_token="sesame"))
    with pytest.raises(JointEDIError, match="JOINTEDI_SERVE_TOKEN"):
        diagnose_serve(ServeCallerSettings(serve_url=running.url))
    with pytest.raises(JointEDIError, match="something else"):
        diagnose_serve(ServeCallerSettings(serve_url=f"{running.url}/elsewhere", serve_token="sesame"))


def test_it_follows_the_lexicon(running):
    def flags():
        return running.http.post("/v1/check", json={"text": "got any zorblat"}).json()["flags"]

    assert flags() == []
    running.lexicon.write_text("term,category,meaning,always\nzorblat,substances,a drug,yes\n")
    running.wait_for(flags, 60)
