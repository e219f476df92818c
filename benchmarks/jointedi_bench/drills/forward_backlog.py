"""How soon a person at risk reaches a slow receiver, behind a backlog of other notices."""

import base64
import secrets
import time
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import orjson

from jointedi_agents.kafka.sending import send_all
from jointedi_bench.cluster import Cluster
from jointedi_bench.drills.apache_kafka import ApacheKafka
from jointedi_bench.process import LOOPBACK
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.intents import SELF_HARM
from jointedi_core.models.loading import load_scorer
from jointedi_core.post import Post

_BACKLOG = 10_000
_NOTICES_A_SECOND = 20
_ALARMS = 4
_taken_at: dict[str, float] = {}


class _SlowReceiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        notice = orjson.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(1 / _NOTICES_A_SECOND)
        _taken_at[notice["data"]["post_id"]] = time.monotonic()
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Nothing but the figures is printed."""


def _publish(cluster: Cluster, like: Flag, names: list[str]) -> None:
    flags = (replace(like, flag_id=name, post_id=name) for name in names)
    send_all(cluster.kafka, cluster.topics.flags_topic, ((flag.post_id.encode(), flag.to_json()) for flag in flags))


def main() -> None:
    offer = Detector(load_scorer()).detect([Post("", {"text": "selling weed, dm me"})])[0]
    offer, alarm = replace(offer, priority=0.88), replace(offer, area=SELF_HARM, priority=0.95)
    with (
        TemporaryDirectory() as folder,
        HTTPServer((LOOPBACK, 0), _SlowReceiver) as receiver,
        ApacheKafka(Path(folder) / "kafka") as kafka,
        Cluster(kafka.address, Path(folder)).with_topics() as cluster,
    ):
        Thread(target=receiver.serve_forever, daemon=True).start()
        cluster.settings |= {"sink": "webhook", "forward_url": f"http://{LOOPBACK}:{receiver.server_port}"}
        cluster.settings["forward_secret"] = base64.b64encode(secrets.token_bytes()).decode()
        forwarder = cluster.start("forward", ready_when="Forwarder ready")
        _publish(cluster, offer, [f"offer {number}" for number in range(_BACKLOG)])
        # The first comes while the backlog is still being read.
        for name in (f"alarm {number + 1}" for number in range(_ALARMS)):
            published_at = time.monotonic()
            _publish(cluster, alarm, [name])
            forwarder.wait_for(partial(_taken_at.get, name))
            waiting = _BACKLOG - sum(each.startswith("offer") for each in list(_taken_at))
            print(f"{name}: {_taken_at[name] - published_at:.2f} s, with {waiting:,} notices waiting")
            time.sleep(2)


if __name__ == "__main__":
    main()
