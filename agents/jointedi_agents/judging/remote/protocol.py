"""What the worker and its client say to each other."""

from typing import Annotated

from pydantic import BaseModel, Field

from jointedi_core.limits import WORKER_REQUEST_CANDIDATES
from jointedi_core.scorer import Candidate, Judgement

MODEL_PATH = "/v1/model"
SCORE_PATH = "/v3/score"
# Not 500, which any proxy may send: this says that the model ran and failed.
MODEL_CRASHED = 422


class ScoreRequest(BaseModel):
    candidates: Annotated[list[Candidate], Field(max_length=WORKER_REQUEST_CANDIDATES, fail_fast=True)]


class ScoreResponse(BaseModel):
    judgements: list[Judgement]


class ModelResponse(BaseModel):
    version: str
