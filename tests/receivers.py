"""Stand-ins for the tools that `forward` delivers to. Each refuses what its tool's own schema or library would."""

import base64
import json
import time
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat
from threading import Thread

import jsonschema
import lexrpc
from standardwebhooks import Webhook, WebhookVerificationError

from jointedi_bench.process import free_port

SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes that nobody has").decode()


class StandIn:
    """`taken` has the body of each request that it took. While `failure` is set, that is its every answer."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.taken = []
        self.requests = 0
        self.failure = None
        self.refuses = lambda body: False
        self._server = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, tls=None):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, answer, *headers = stand_in._respond(self.command, self.path, self.headers, body)
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            do_GET = do_HEAD = do_POST = handle_any

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, method, path, headers, body):
        self.requests += 1
        if self.failure:
            return self.failure
        if self.refuses(body):
            return 400, {"error": "InvalidRequest", "message": f"we do not like {body.decode()}"}
        assert method != "POST" or headers["Content-Type"] == "application/json"
        return self.answer(method, path, headers, body)


class WebhookStandIn(StandIn):
    """Verifies with the reference library of Standard Webhooks."""

    def __init__(self):
        super().__init__()
        self.settings = {"sink": "webhook", "forward_url": f"{self.url}/hook/path-secret", "forward_secret": SECRET}

    def answer(self, method, path, headers, body):
        if (method, path) != ("POST", "/hook/path-secret"):
            return 405, {}
        try:
            self.taken.append({"id": headers["webhook-id"], **Webhook(SECRET).verify(body, dict(headers))})
        except WebhookVerificationError:
            return 401, {}
        return 200, {}


class Trickler(WebhookStandIn):
    """Sends the start of an answer, and then a byte now and then for as long as anyone listens."""

    def __init__(self, start):
        super().__init__()
        self._start = start

    def start(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                stand_in.requests += 1
                with suppress(OSError):
                    for piece in chain([stand_in._start], repeat(b"x")):
                        self.wfile.write(piece)
                        time.sleep(0.02)

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()


def _object(optional=None, **required):
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


class CoopStandIn(StandIn):
    """Coop has no client for Python. These are the rules of its route server/routes/reporting, and no key beyond."""

    _TEXT = {"type": "string"}  # noqa: RUF012
    _REPORT = _object(
        reporter=_object(kind={"const": "user"}, typeId=_TEXT, id=_TEXT),
        reportedAt=_TEXT,
        reportedItem=_object(id=_TEXT, typeId=_TEXT, data={"type": "object"}),
        optional={"reportedForReason": _object(optional={"policyId": _TEXT, "reason": _TEXT})},
    )

    def __init__(self):
        super().__init__()
        types = {"coop_item_type": "post-type", "coop_reporter_type": "user-type"}
        self.settings = {"sink": "coop", "forward_url": f"{self.url}/", "forward_secret": SECRET, **types}

    def answer(self, method, path, headers, body):
        if headers["X-API-KEY"] != SECRET:
            return 401, {"errors": []}
        if (method, path) == ("GET", "/api/v1/policies/"):
            return 200, {"policies": []}
        assert (method, path) == ("POST", "/api/v1/report")
        jsonschema.validate(report := json.loads(body), self._REPORT)
        assert datetime.fromisoformat(report["reportedAt"]).tzinfo
        if (kind := report["reportedItem"]["typeId"]) != "post-type":
            title = f"We could not find an Item Type created by your organization with ID: {kind}"
            return 400, {"errors": [{"status": 400, "title": title}]}
        self.taken.append(report)
        return 201, {"reportId": "1"}


class OzoneStandIn(StandIn):
    """A PDS with Ozone behind it. Validates with the atproto lexicons, as the library lexrpc ships them."""

    LABELER = "did:plc:ar7c4by46qjdydhdevvrndaa"
    MEMBER = "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa"
    lexicons = None

    def __init__(self):
        super().__init__()
        OzoneStandIn.lexicons = self.lexicons or lexrpc.Server()
        team = {"ozone_account": "filter.example.org", "ozone_labeler": self.LABELER}
        self.settings = {"sink": "ozone", "forward_url": self.url, "forward_secret": SECRET, **team}
        self.sign_ins = 0
        self.token = None

    def answer(self, method, path, headers, body):
        name = path.removeprefix("/xrpc/")
        assert self.lexicons.defs[name]["type"] == {"GET": "query", "POST": "procedure"}[method]
        request = self.lexicons.validate(name, "input", json.loads(body)) if body else {}
        if name == "com.atproto.server.createSession":
            if request["password"] != SECRET:
                return 401, {"error": "AuthenticationRequired"}
            self.sign_ins += 1
            self.token = f"token-{self.sign_ins}"
            return 200, {"did": self.MEMBER, "accessJwt": self.token}
        if headers["Authorization"] != f"Bearer {self.token}":
            return 400, {"error": "ExpiredToken"}
        if headers["atproto-proxy"] != f"{self.LABELER}#atproto_labeler":
            return 400, {"error": "InvalidRequest", "message": "could not resolve proxy did"}
        if name == "tools.ozone.moderation.emitEvent":
            if "#reason" not in (reason := request["event"].get("reportType", "#reason")):
                return 400, {"error": "InvalidRequest", "message": f"Invalid reason type: {reason}"}
            if any(request["externalId"] == earlier["externalId"] for earlier in self.taken):
                return 400, {"error": "DuplicateExternalId"}
            self.taken.append(request)
        return 200, {}
