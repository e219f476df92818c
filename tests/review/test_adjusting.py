"""Verdicts reach the scores by themselves, with the real commands on Apache Kafka; and the overview's evidence."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from jointedi_agents.review.precision import wilson_interval
from jointedi_bench.cluster import json_lines
from jointedi_bench.process import free_port
from tests.doubles import verdict
from tests.screen import Screen

PLACES = ("guild hall", "raid lobby", "auction house", "quest board", "arena", "loot vendor", "castle", "portal")


def test_verdicts_reach_a_running_agent_by_themselves_and_can_be_rolled_back(cluster, tmp_path):
    agent = cluster.start_agent()
    cluster.start("review", "--port", free_port(), ready_when="Review page ready")
    rejected = (verdict(at, sentence=f"selling weed, {at}", reviewer=f"r{n % 4}") for n, at in enumerate(PLACES))
    (tmp_path / "verdicts.jsonl").write_bytes(b"\n".join(each.to_json() for each in rejected))
    (tmp_path / "post.jsonl").write_text(json.dumps({"id": "1", "text": "selling weed, dm me"}))

    def explained(*options):
        return json_lines(cluster.command("scan", tmp_path / "post.jsonl", "--explain", *options).stdout)[0]

    def switches():
        return [json.loads(line)["model_version"] for line in agent.output().splitlines() if "Model in service" in line]

    cluster.command("feedback", "import", tmp_path / "verdicts.jsonl", "--feedback-store", tmp_path / "other.sqlite")
    agent.wait_for(switches, 120)
    (version,) = switches()
    assert "(0 coded, 8 everyday) lowered its score" in explained()["reason"]
    assert f"In service: {version.partition('+')[0]}\n" in cluster.command("models", "rollback", "--verdicts").stdout
    agent.wait_for(lambda: switches() == [version, version.partition("+")[0]])
    assert explained("--model", version)["score"] < explained()["score"]
    shown = cluster.command("models", "show").stdout
    assert "no offsets from verdicts" in shown
    assert "models adjust --resume" in shown


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_the_overview_shows_weeks_and_suggests_a_switch_off_only_on_enough_evidence(office, window):
    monday = datetime.now(UTC).replace(hour=0, minute=0, second=0) - timedelta(days=datetime.now(UTC).weekday())

    def rejected(term, count, reviewers, when=monday):
        said = {"flag_id": "f", "term": term, "reviewed_at": when}
        office.store.add(
            verdict(f"{term} {n}", sentence=f"weed {term} {n}", reviewer=f"r{n % reviewers}", **said)
            for n in range(count)
        )

    rejected("weed", 20, 2, monday - timedelta(seconds=1))
    rejected("coke", 15, 2)
    rejected("molly", 30, 1)
    rejected("kms", 30, 2)
    rejected("acid", 30, 2, monday - timedelta(weeks=12))
    screen = Screen.open(window, office.url, name="ana")
    screen.go("Overview")
    expect(screen.cells("weeks", 1)).to_have_text([f"{monday - timedelta(weeks=n):%Y-%m-%d}" for n in (0, 1)])
    expect(screen.cells("weeks", 5)).to_have_text(["0% to 5%", "0% to 16%"])
    expect(screen.cells("of-little-use", 1)).to_have_text(["weed"])
    screen.page.locator("#of-little-use").get_by_role("button", name="Switch off").click()
    expect(screen.page.locator("#of-little-use")).to_have_text("None yet.")
