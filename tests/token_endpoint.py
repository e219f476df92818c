"""An OAuth 2 token endpoint on loopback. Its tokens are the unsigned ones that a stock broker takes."""

import base64
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, unquote_plus

SECRET = "horse+battery:staple 9%"


def make_token(subject, seconds, scope="kafka"):
    claims = {"sub": subject, "scope": scope, "iat": time.time() - 1, "exp": time.time() + seconds}
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims))
    return b".".join(parts).decode() + "."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        client, secret = map(unquote_plus, login.split(":"))
        status, body = self.server.status, {}
        if (secret, form["grant_type"]) != (SECRET, ["client_credentials"]):
            status = 401
        if status == 200:
            token = make_token(client, self.server.seconds, form.get("scope", ["none"])[0])
            self.server.issued.append(token)
            body = {"access_token": token, "token_type": "Bearer", "expires_in": self.server.seconds}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.server.answer or json.dumps(body).encode())

    def log_message(self, *_):
        pass


class TokenEndpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        self.status, self.seconds, self.issued = 200, 600, []
        # In place of its own body.
        self.answer = None
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)
