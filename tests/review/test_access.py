"""Who is answered, and as whom."""

import httpx
import pytest

from tests.desk import Client, Office

LEADS_ONLY = {
    "terms": {},
    "terms/discovered": {"text": "term,category,meaning\nzorblat,substances,a drug"},
    "terms/count": {},
    "team": {},
    **{f"team/{name}": {"name": "bo", "role": "lead"} for name in ("add", "token", "role", "remove")},
    **{
        f"terms/{name}": {"term": "weed", "category": "substances", "meaning": "a drug"}
        for name in ("accept", "adopt", "try", "examples", "dismiss", "restore", "switch-off", "switch-on")
    },
}


@pytest.fixture
def team(store):
    with Office(store).serving(review_token="owner") as office:
        owner = office.sign_in(token="owner")
        tokens = {name: owner("team/add", name=name)["token"] for name in ("ana", "bo")}
        yield office, owner, tokens


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({}, 200),
        ({"headers": {"Host": "elsewhere.example"}}, 403),
        ({"headers": {"Host": "ours.example:80"}}, 200),
        ({"headers": {"Origin": "http://elsewhere.example"}}, 403),
        ({"headers": {"Origin": "http://127.0.0.1:1"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"json": None, "content": '{"name": "ana"}'}, 415),
        ({"json": {"name": "x" * 3_000_000}}, 413),
        ({"json": {"name": "a\u202eb"}}, 400),
        ({"json": {"name": " "}}, 400),
        ({"json": {}}, 401),
    ],
)
def test_which_requests_are_answered(store, options, status):
    with Office(store).serving(allowed_host=["Ours.example"]) as office:
        request = {"json": {"name": "ana"}, "trust_env": False, "verify": False} | options
        assert httpx.post(f"{office.url}/api/sign-in", **request).status_code == status


def test_with_tokens_a_name_is_not_enough_nor_a_session_that_began_with_one(store):
    with Office(store).serving() as office:
        earlier = office.sign_in("ana").headers
    with office.serving(review_token="owner"):
        stranger = Client(office.url, earlier)
        tries = [stranger.ask("sign-in", name="ana"), stranger.ask("sign-in", token="wrong"), stranger.ask("status")]
        assert [each.status_code for each in tries] == [401] * 3


def test_a_reviewer_cannot_act_as_another(team):
    office, owner, tokens = team
    ana, bo = office.sign_in(token=tokens["ana"]), office.sign_in("ana", token=tokens["bo"])
    office.post("1", "weed")
    case, bo.tab = ana.next(), ana.tab
    assert [bo.decide(case).status_code, bo.decide(case, reviewer="ana").status_code] == [409, 400]
    ana.decide(case, id="hers")
    correction = {"serials": [ana("history")["decisions"][0]["verdicts"][0]["serial"]], "verdict": "literal"}
    assert bo.ask("undo", tab=ana.tab, decision="hers").status_code == 409
    assert (bo.change("correct", **correction).status_code, bo("history", reviewer="ana")["decisions"]) == (403, [])
    owner.change("correct", **correction)
    assert [(v.reviewer, v.verdict, v.corrected_by) for v in office.store.verdicts()] == [("ana", "literal", "admin")]


def test_a_reviewer_cannot_change_the_lexicon_or_the_team(team):
    office, owner, tokens = team
    bo, before = office.sign_in(token=tokens["bo"]), office.lexicon.read_bytes()
    assert {bo.ask(path, **body).status_code for path, body in LEADS_ONLY.items()} == {403}
    assert (office.lexicon.read_bytes(), bo("overview")["switched_off"]) == (before, None)
    owner("team/role", name="bo", role="lead")
    bo("terms/switch-off", term="weed")


def test_a_session_ends_at_sign_out_and_with_its_token(team):
    office, owner, tokens = team
    ana, again, bo = (office.sign_in(token=tokens[name]) for name in ("ana", "ana", "bo"))
    ana("sign-out")
    assert [each.ask("status").status_code for each in (ana, again)] == [401, 200]
    owner("team/token", name="ana")
    owner("team/remove", name="bo")
    assert [each.ask("status").status_code for each in (again, bo)] == [401, 401]
    assert [owner.ask("team/add", name=name).status_code for name in ("ANA", "Admin")] == [409, 409]
    assert not any(token.encode() in office.files() for token in tokens.values())


@pytest.mark.parametrize(("proxy", "is_trusted"), [("127.0.0.0/8", True), ("192.0.2.7", False)])
def test_a_header_names_the_moderator_only_from_the_trusted_proxy(store, proxy, is_trusted):
    with Office(store).serving(user_header="X-User", trusted_proxy=[proxy], lead=["Lee"]) as office:
        named = [Client(office.url, {"X-User": name})("session")["me"] for name in ("ana", "lee", "")]
        known = [{"name": "ana", "role": "reviewer"}, {"name": "lee", "role": "lead"}, None]
        assert named == (known if is_trusted else [None] * 3)
        assert Client(office.url, [("X-User", "lee"), ("X-User", "ana")])("session")["me"] is None
        assert Client(office.url).ask("sign-in", name="lee").status_code == 401


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "JOINTEDI_REVIEW_TOKEN"),
        (["--host", "0.0.0.0", "--user-header", "X-User", "--trusted-proxy", "127.0.0.1"], "--review-cert"),
        (["--user-header", "X-User"], "--trusted-proxy"),
    ],
)
def test_it_does_not_start_unguarded(cli, options, cause):
    result = cli("review", *options)
    assert (result.returncode > 0, cause in result.stderr) == (True, True)
