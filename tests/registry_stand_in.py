"""The few calls of a Confluent schema registry that its serializers and our reader make, on loopback."""

import base64
import json
import ssl
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, unquote, urlsplit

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
        # Some registries find no id outside the subject that is asked for.
        self.is_strict = False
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
        query = dict(parse_qsl(urlsplit(self.path).query))
        match self._path():
            case ["schemas", "guids", guid]:
                found = self._first(guid=guid)
            # As the server does: the subject in the default context, then in any, then the id in the default context.
            case ["schemas", "ids", number]:
                found = self._in_any_context(query.get("subject"), id=int(number))
                if not (found or (self.server.is_strict and "subject" in query)):
                    found = self._first(id=int(number), context=None)
            case ["subjects", subject, "versions", version]:
                found = self._in_any_context(subject, version=int(version))
            case _:
                found = None
        if found and "format" in query and found.get("schemaType") != "PROTOBUF":
            return self._send(500, {"error_code": 500, "message": "Format not supported"})
        if found and "format" not in query and found.get("schemaType") == "PROTOBUF":
            found = found | {"schema": 'syntax = "proto3";'}
        return self._answer(found)

    def _first(self, **wanted):
        return next((each for each in self.server.schemas if all(each.get(k) == v for k, v in wanted.items())), None)

    def _in_any_context(self, subject, **wanted):
        contexts = ["", *(f":.{each['context']}:" for each in self.server.schemas if "context" in each)]
        return next(filter(None, (self._first(subject=f"{context}{subject}", **wanted) for context in contexts)), None)

    def _path(self):
        return list(map(unquote, urlsplit(self.path).path.strip("/").split("/")))

    def _answer(self, schema):
        status, body = (200, schema) if schema else (404, {"error_code": 40403, "message": "Schema not found"})
        if self.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            status, body = 401, {"error_code": 401, "message": "Unauthorized"}
        if self.server.is_away:
            status, body = 503, {"error_code": 50301, "message": "Away"}
        self._send(status, body)

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
