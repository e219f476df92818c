"""The few calls of a Confluent schema registry that its serializers and our reader make, on loopback."""

import base64
import json
import ssl
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

LOGIN = "ana:registry-secret"


class RegistryStandIn(ThreadingHTTPServer):
    def __init__(self, cert, key):
        super().__init__(("127.0.0.1", 0), _Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.schemas = []
        self.is_away = False
        Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        subject, schemas = self._path()[1], self.server.schemas
        known = next((each for each in schemas if (each["subject"], each["schema"]) == (subject, body["schema"])), None)
        if not known:
            number = len(schemas) + 1
            known = body | {"subject": subject, "id": number, "version": number, "guid": str(uuid.uuid4())}
            schemas.append(known)
        self._answer(known)

    def do_GET(self):
        match self._path():
            case ["schemas", "ids" | "guids" as kind, wanted]:
                name = kind.removesuffix("s")
            case ["subjects", _, "versions", wanted]:
                name = "version"
            case _:
                name, wanted = "id", None
        self._answer(next((each for each in self.server.schemas if str(each[name]) == wanted), None))

    def _path(self):
        return list(map(unquote, urlsplit(self.path).path.strip("/").split("/")))

    def _answer(self, schema):
        status, body = (200, schema) if schema else (404, {"error_code": 40403, "message": "Schema not found"})
        if self.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            status, body = 401, {"error_code": 401, "message": "Unauthorized"}
        if self.server.is_away:
            status, body = 503, {"error_code": 50301, "message": "Away"}
        self.send_response(status)
        self.send_header("Content-Length", str(len(content := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
