"""The quick part of `make deploy-check`."""

import re
from pathlib import Path

import yaml

from jointedi.cli.catalogue import all_keys
from jointedi_agents.forward.settings import ForwardSettings
from jointedi_agents.service import metrics
from jointedi_bench.drills.deploy_check.names import unknown_names

ROOT = Path(__file__).parents[1]
DEPLOY = ROOT / "deploy"


def test_deploy_names_only_what_exists_and_a_rename_is_noticed(monkeypatch):
    assert unknown_names(DEPLOY, all_keys()) == []
    monkeypatch.setattr(metrics, "CATALOGUE", [metric for metric in metrics.CATALOGUE if metric is not metrics.LAG])
    assert unknown_names(DEPLOY, all_keys() - {"redis"}) == ["JOINTEDI_REDIS", "jointedi_lag_records"]


def test_compose_hands_the_forwarder_each_of_its_settings():
    variables = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["forward"]["environment"]
    # Its ledger belongs on the state volume, and `min_priority` has a longer name among other services' settings.
    names = set(ForwardSettings.model_fields) - {"forward_dir", "min_priority"} | {"forward_min_priority"}
    assert {f"JOINTEDI_{name.upper()}" for name in names} - set(variables) == set()


def test_every_alert_fires_in_a_test_and_is_in_the_manual():
    files = DEPLOY / "prometheus/alerts.yaml", DEPLOY / "prometheus/alerts-test.yaml", ROOT / "docs/operations.md"
    defined, tested, documented = (set(re.findall(r"JointEDI[A-Z]\w+", file.read_text())) for file in files)
    assert len(defined) > 10
    assert defined == tested == documented


def test_the_manual_names_the_torch_of_the_image():
    (version,) = re.findall(r"torch==([\d.]+)", (DEPLOY / "Dockerfile").read_text())
    assert f"torch {version}" in (ROOT / "docs/deployment.md").read_text()
