"""The Compose file's services as plain processes. Linux only: each has a loopback address of its own for a host."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import yaml

from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.judging.remote.settings import WorkerSettings
from jointedi_agents.kafka.settings import KafkaSettings, NewTopicSettings
from jointedi_agents.kafka.topics import create_topics
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.serve.settings import ServeSettings
from jointedi_agents.service.serving import check_exposure
from jointedi_bench.cluster import clean_environment
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.drills.checks import Check
from jointedi_bench.drills.deploy_check.programs import output_of
from jointedi_bench.drills.faults.audit import read_topic
from jointedi_bench.drills.posts import numbered_posts
from jointedi_bench.process import Process

_READY = {
    "worker": "Worker ready",
    "agent": "Agent ready",
    "review": "Review page ready",
    "watch": "Watch ready",
    "retrain": "Watching",
    "serve": "Ready for checks",
    "forward": "Forwarder ready",
}
_VOLUMES = re.compile(r"(?:^|(?<==))(?=/)")


class Rehearsal(ExitStack):
    """Commands and variables are the file's own, but for host names and paths."""

    def __init__(self, services: dict[str, Any], images: dict[str, Path], deploy: Path, folder: Path) -> None:
        super().__init__()
        self._services, self._images, self._deploy, self._folder = services, images, deploy, folder
        self._hosts = {name: f"127.0.77.{number}" for number, name in enumerate(services, 1)}
        self._running: dict[str, Process] = {}
        self._http = self.enter_context(httpx.Client(trust_env=False, timeout=30))

    def run(self) -> Iterator[Check]:
        for name, group in (("worker", WorkerSettings), ("review", ReviewSettings), ("serve", ServeSettings)):
            given = {k.removeprefix("JOINTEDI_").lower(): v for k, v in self._services[name]["environment"].items()}
            own = {k: v for k, v in given.items() if k in (*group.model_fields, f"{name}_host")}
            listener = group.model_validate(own).listener
            check_exposure(listener)
            yield listener.host == "0.0.0.0", f"{name} would listen for other containers, and has its token"
        self._start_kafka()
        self._start("redis", self._command("redis"), "eady to accept connections")
        self._run_as("topics", *self._command("topics"))
        broker, osprey_topic = self._variables("forward")["JOINTEDI_BROKER"], SinkSettings().osprey_topic
        create_topics(KafkaSettings(broker=broker), [osprey_topic], NewTopicSettings())
        for name, ready_when in _READY.items():
            self._start(name, [self._program(name), *self._command(name)], ready_when)
        probes = [f"http://{self._hosts[name]}:9464/{probe}" for name in _READY for probe in ("live", "ready")]
        yield all(self._http.get(url).is_success for url in probes), f"{', '.join(_READY)}: live and ready"
        yield "FAIL" not in self._run_as("agent", "doctor"), "jointedi doctor finds nothing wrong"
        yield "answered" in self._run_as("agent", "canary"), "a canary goes through every partition"
        prometheus = self._start_prometheus()
        posts = self._folder / "posts.jsonl"
        posts.write_text("\n".join(map(json.dumps, numbered_posts(300, variety=20))))
        self._run_as("agent", "produce", posts)
        yield self._review_a_flag(prometheus), "the review page shows a flag, and takes a verdict with its token"
        yield self._check_a_post(), "serve flags a post for a caller with its token, and for no other"
        prometheus.wait_for(lambda: list(read_topic(broker, osprey_topic)), 60, every=1)
        yield "FAIL" not in self._run_as("forward", "doctor"), "forward delivers flags, and doctor checks its sink"
        yield from self._ask_prometheus(prometheus)

    def _local(self, service: str, text: str) -> str:
        text = re.sub(rf"\b({'|'.join(self._hosts)})(?=:\d)", lambda name: self._hosts[name[0]], text)
        return _VOLUMES.sub(str(self._folder), text.replace("0.0.0.0", self._hosts[service]))

    def _command(self, service: str) -> list[str]:
        return [self._local(service, word) for word in self._services[service]["command"]]

    def _variables(self, service: str) -> dict[str, str]:
        return {name: self._local(service, v) for name, v in self._services[service]["environment"].items()}

    def _program(self, service: str) -> Path:
        return self._images[self._services[service]["image"].partition(":")[2]]

    def _run_as(self, service: str, *arguments: object) -> str:
        return output_of(self._program(service), *arguments, cwd=self._folder, **self._variables(service))

    def _start(self, service: str, command: list[Any], ready_when: str) -> Process:
        environment = clean_environment() | self._variables(service)
        log = self._folder / f"{service}.log"
        self._running[service] = Process(command, log, ready_when=ready_when, environment=environment)
        return self.enter_context(self._running[service])

    def _start_kafka(self) -> None:
        # As the image turns its variables into properties.
        given = self._variables("kafka").items()
        properties = {name.removeprefix("KAFKA_").lower().replace("_", "."): value for name, value in given}
        self.enter_context(ApacheKafka(self._folder / "kafka", properties=properties))

    def _start_prometheus(self) -> Process:
        folder = shutil.copytree(self._deploy / "prometheus", self._folder / "etc" / "prometheus")
        config = yaml.safe_load((folder / "prometheus.yaml").read_text())
        config["global"]["scrape_interval"] = "1s"
        for job in config["scrape_configs"]:
            (found,) = job.pop("dns_sd_configs")
            job["static_configs"] = [{"targets": [f"{self._hosts[name]}:{found['port']}" for name in found["names"]]}]
        (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
        return self._start("prometheus", ["prometheus", *self._command("prometheus")], "ready to receive web requests")

    def _review_a_flag(self, any_process: Process) -> bool:
        def call(path: str, **body: object) -> Any:
            headers = {"Authorization": f"Bearer {self._variables('review')['JOINTEDI_REVIEW_TOKEN']}"}
            url = f"http://{self._hosts['review']}:8766/api/{path}"
            return self._http.post(url, json={"tab": "check", **body}, headers=headers).raise_for_status().json()

        any_process.wait_for(lambda: call("next")["case"], 60)
        case = call("next")["case"]
        flags = [flag["number"] for flag in case["posts"][0]["flags"]]
        return bool(call("decide", id="check", case=case["id"], flags=flags, verdict="euphemistic")["recorded"])

    def _check_a_post(self) -> bool:
        url, post = f"http://{self._hosts['serve']}:8767/v1/check", {"text": "anyone got weed for sale"}
        headers = {"Authorization": f"Bearer {self._variables('serve')['JOINTEDI_SERVE_TOKEN']}"}
        flags = self._http.post(url, json=post, headers=headers).raise_for_status().json()["flags"]
        return bool(flags) and self._http.post(url, json=post).status_code == 401

    def _ask_prometheus(self, prometheus: Process) -> Iterator[Check]:
        def series(query: str) -> list[Any]:
            url = f"http://{self._hosts['prometheus']}:9090/api/v1/query"
            return list(self._http.get(url, params={"query": query}).raise_for_status().json()["data"]["result"])

        prometheus.wait_for(lambda: len(series("up == 1")) == len(_READY), 60)
        yield True, f"Prometheus scrapes all {len(_READY)}"
        # A rate needs two samples.
        time.sleep(3)
        panels = json.loads((self._deploy / "grafana/dashboards/jointedi.json").read_text())["panels"]
        queries = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
        empty = [query for query in queries if not series(query)]
        yield not empty, f"all {len(queries)} dashboard queries have an answer{f', but for {empty}' if empty else ''}"
        rules = yaml.safe_load((self._deploy / "prometheus/alerts.yaml").read_text())["groups"][0]["rules"]
        alerts = {rule["alert"]: rule["expr"] for rule in rules}
        yield not series(alerts["JointEDINoAgentIsReady"]), "with all well, an agent counts as ready"
        self._running["worker"].kill()
        self._run_as("agent", "produce", self._folder / "posts.jsonl")
        for alert in ("JointEDINoAgentIsReady", "JointEDIProcessIsDown", "JointEDIServiceIsGone"):
            prometheus.wait_for(partial(series, alerts[alert]), 60, every=1)
            yield True, f"with the worker killed, the condition of {alert} is met"
