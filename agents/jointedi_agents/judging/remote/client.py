"""A worker as a Scorer."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from threading import Lock
from typing import TypeVar

import httpx
import orjson
from pydantic import BaseModel, ValidationError

from jointedi_agents.judging.remote.protocol import MODEL_CRASHED, MODEL_PATH, SCORE_PATH, ModelResponse, ScoreResponse
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.service.tls import refuse_cleartext, tls_context, why_no_answer
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.scorer import Candidate, Judgement
from jointedi_core.slices import in_slices

# Few enough that a slow model answers in time, and many enough to fill a fast one's batch with others'.
_CANDIDATES_PER_REQUEST = 128
_TIMEOUT = httpx.Timeout(60, connect=3)
_VERSION_TIMEOUT = httpx.Timeout(3)
_DEATHS_THAT_CONVICT = 3
_Answer = TypeVar("_Answer", bound=BaseModel)


class ModelCrash(Exception):
    """The candidates sent, not the worker, are at fault."""


class RemoteScorer:
    def __init__(self, settings: RemoteSettings) -> None:
        try:
            url = httpx.URL(settings.worker or "")
        except httpx.InvalidURL:
            raise JointEDIError("--worker is no URL; give one like http://127.0.0.1:8765.") from None
        headers = {"Content-Type": "application/json"}
        if settings.worker_token:
            if url.scheme == "http":
                refuse_cleartext("The worker's token", url.host, "use https://", allowed=settings.allow_cleartext)
            headers["Authorization"] = f"Bearer {settings.worker_token.get_secret_value()}"
        # Posts are not to take a detour through a proxy that the environment happens to name.
        self._http = httpx.Client(
            base_url=url, headers=headers, verify=tls_context(settings.worker_ca), trust_env=False
        )
        self._deaths: Counter[int] = Counter()
        self._one_suspect = Lock()

    @property
    def version(self) -> str:
        """Asked each time, so that no cache answers for a model that has left service."""
        return self._ask("GET", MODEL_PATH, ModelResponse).version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return in_slices(self._score_in_one_request, candidates, _CANDIDATES_PER_REQUEST)

    def _score_in_one_request(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        body = orjson.dumps({"candidates": list(candidates)})
        if (deaths := self._deaths[hash(body)]) >= _DEATHS_THAT_CONVICT:
            raise ModelCrash
        # A death fails every open request. If they were tried again together, all would be convicted.
        with self._one_suspect if deaths else nullcontext():
            judgements = self._ask("POST", SCORE_PATH, ScoreResponse, body).judgements
        del self._deaths[hash(body)]
        return judgements

    def _ask(self, method: str, path: str, answer: type[_Answer], body: bytes | None = None) -> _Answer:
        worker = f"The worker at {self._http.base_url}"
        try:
            response = self._http.request(method, path, content=body, timeout=_TIMEOUT if body else _VERSION_TIMEOUT)
        except httpx.HTTPError as error:
            # A request that takes the worker's process down each time would stall the stream for ever.
            if body and isinstance(error, httpx.RemoteProtocolError | httpx.ReadError):
                self._deaths[hash(body)] += 1
            cause = why_no_answer(error)
            raise ScorerUnavailable(f"{worker} does not answer ({cause}); start `jointedi worker` there.") from None
        if response.status_code in (MODEL_CRASHED, 413):
            raise ModelCrash
        if response.status_code in (401, 403):
            raise JointEDIError(f"{worker} refuses the token; set JOINTEDI_WORKER_TOKEN to its own.")
        if response.is_server_error or response.status_code in (408, 429):
            raise ScorerUnavailable(f"{worker} is overloaded or restarting (HTTP {response.status_code}).")
        try:
            return answer.model_validate_json(response.content)
        except ValidationError:
            raise JointEDIError(
                f"{worker} is no JointEDI worker (HTTP {response.status_code}); check --worker."
            ) from None
