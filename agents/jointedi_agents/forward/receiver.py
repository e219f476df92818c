"""A receiver that speaks HTTP: one request, and what its answer means."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx
import orjson

from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import DoubtfulFailure, Refused
from jointedi_agents.service.tls import tls_context, why_no_answer
from jointedi_agents.service.urls import checked_url
from jointedi_core.errors import JointEDIError, Unavailable

# For the status and headers, and again for the body.
ANSWER_SECONDS = 15
_TIMEOUT = httpx.Timeout(None, connect=5)
# A connection can be used again only once its body is read, so even one that we do not need gets a moment.
_UNNEEDED_BODY_SECONDS = 0.05
_ANSWER_BYTES = 64 * 1024
_QUOTED_CHARACTERS = 500
_LONGEST_RETRY_AFTER = 3600
_AWAY = (408, 425, 429, 502, 503, 504)
_WRONG_ADDRESS = (404, 405, 410)


class Answer(NamedTuple):
    status: int
    body: bytes

    def field(self, name: str) -> Any:
        """None unless the body is a JSON object that has it."""
        with suppress(orjson.JSONDecodeError, AttributeError):
            return orjson.loads(self.body).get(name)
        return None


class Receiver:
    """It follows no redirect and uses no proxy, so posts and secrets go only where the settings say."""

    def __init__(self, settings: SinkSettings) -> None:
        settings.require("forward_url", "forward_secret")
        self._url = checked_url(
            settings.forward_url, "--forward-url", secret="Posts and a secret", allow_cleartext=settings.allow_cleartext
        )
        # The rest of a webhook's URL is often a secret.
        self.name = f"The receiver at {self._url.scheme}://{self._url.netloc.decode()}"
        headers = {"Content-Type": "application/json", "User-Agent": "JointEDI", "Accept-Encoding": "identity"}
        # Only an asynchronous request can be given a deadline for the whole of it.
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._http = httpx.AsyncClient(
            headers=headers, verify=tls_context(settings.forward_ca), timeout=_TIMEOUT, trust_env=False
        )
        self._quiet_until = 0.0

    def ask(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None = None, *, reads_body: bool = False
    ) -> Answer:
        """Raises Unavailable if no answer comes, or while the receiver's last Retry-After lasts.

        The body of a success is waited for only with `reads_body`.
        """
        if (seconds := self._quiet_until - time.monotonic()) > 0:
            raise Unavailable(f"{self.name} has asked for a pause, of which {seconds:.0f} s are left.")
        url = self._url.copy_with(path=self._url.path.rstrip("/") + path) if path else self._url
        try:
            return self._runner.run(
                self._ask(self._http.build_request(method, url, headers=headers, content=body), reads_body)
            )
        except httpx.HTTPError as error:
            cause = why_no_answer(error)
        except TimeoutError:
            cause = f"not within {ANSWER_SECONDS} s"
        raise Unavailable(f"{self.name} does not answer ({cause}); start it, or check --forward-url and --forward-ca.")

    async def _ask(self, request: httpx.Request, reads_body: bool) -> Answer:
        async with asyncio.timeout(ANSWER_SECONDS):
            response = await self._http.send(request, stream=True)
        if response.status_code in _AWAY:
            self._quiet_until = time.monotonic() + _seconds_to_wait(response.headers.get("Retry-After", "0"))
        is_needed, body = reads_body or not response.is_success, b""
        try:
            async with asyncio.timeout(ANSWER_SECONDS if is_needed else _UNNEEDED_BODY_SECONDS):
                body = await anext(response.aiter_raw(_ANSWER_BYTES), b"")
        except (TimeoutError, httpx.HTTPError):
            if reads_body:
                raise
        finally:
            await response.aclose()
        return Answer(response.status_code, body)

    def expect_success(self, answer: Answer) -> None:
        """Otherwise raises as `Sink.send` must."""
        status = answer.status
        said = f"{self.name} answers HTTP {status}"
        if httpx.codes.is_success(status):
            return
        if status in _AWAY:
            raise Unavailable(f"{said}: it is overloaded or restarting.")
        if status == 401:
            raise JointEDIError(f"{said}; check JOINTEDI_FORWARD_SECRET.")
        if status in _WRONG_ADDRESS or httpx.codes.is_redirect(status):
            raise JointEDIError(f"{said}; check --forward-url.")
        # A 403 may be for a wrong key, but a web firewall also gives one for a post that looks like an attack.
        if status == 403 or httpx.codes.is_server_error(status):
            raise DoubtfulFailure(f"{said}; see its log, and check JOINTEDI_FORWARD_SECRET.")
        raise Refused(f"{said}.", answer.body.decode(errors="replace")[:_QUOTED_CHARACTERS])

    def close(self) -> None:
        self._runner.run(self._http.aclose())
        self._runner.close()


def _seconds_to_wait(retry_after: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError, OverflowError):
        if retry_after.isdigit():
            return min(int(retry_after), _LONGEST_RETRY_AFTER)
        return min(parsedate_to_datetime(retry_after).timestamp() - time.time(), _LONGEST_RETRY_AFTER)
    return 0
