"""A Scorer that asks another only about what it has not seen."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Protocol

import orjson

from jointedi_agents.judging.processor_time import charged_to
from jointedi_core.categories import CATEGORIES
from jointedi_core.intents import STANCES
from jointedi_core.scorer import Candidate, Judgement, Scorer

_KEY_PREFIX = b"jointedi:judgement:3:"


class Store(Protocol):
    """No method raises: a cache that fails is an empty one."""

    def get_many(self, keys: Sequence[bytes]) -> list[bytes | None]: ...

    def set_many(self, entries: Mapping[bytes, bytes]) -> None: ...

    def flush(self) -> None:
        """Waits for the writes so far."""


class CachedScorer:
    def __init__(self, scorer: Scorer, store: Store) -> None:
        self._scorer = scorer
        self.store = store
        self.hits = 0
        self.scored = 0

    @property
    def version(self) -> str:
        return self._scorer.version

    @charged_to("cache")
    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        distinct = list(dict.fromkeys(candidates))
        version = self.version
        stored = self.store.get_many([_key(candidate, version) for candidate in distinct])
        judgements = {
            candidate: judgement
            for candidate, value in zip(distinct, stored, strict=True)
            if (judgement := _parse(value, candidate, version))
        }
        missing = [candidate for candidate in distinct if candidate not in judgements]
        with charged_to("model"):
            fresh = dict(zip(missing, self._scorer.score(missing), strict=True)) if missing else {}
        # Under the version that answered, which is not `version` if the worker has just changed models.
        self.store.set_many({_key(candidate, each.model_version): _stored(each) for candidate, each in fresh.items()})
        self.hits += len(candidates) - len(missing)
        self.scored += len(missing)
        judgements |= fresh
        return [judgements[candidate] for candidate in candidates]


def _key(candidate: Candidate, version: str) -> bytes:
    return _KEY_PREFIX + hashlib.blake2b(orjson.dumps([version, candidate]), digest_size=16).hexdigest().encode()


def _stored(judgement: Judgement) -> bytes:
    written = orjson.dumps([judgement.senses, judgement.categories, judgement.stances, judgement.threshold])
    # A copy, since orjson's own bytes keep a buffer of 4 KB: ten times what a cache in this process needs to hold.
    return bytes(memoryview(written))


def _parse(value: bytes | None, candidate: Candidate, version: str) -> Judgement | None:
    """Anything but a judgement that could answer this candidate is a miss."""
    if value is None:
        return None
    try:
        senses, categories, stances, threshold = orjson.loads(value)
        numbers = (*senses, *categories, *stances, threshold)
        sound = (
            0 <= min(numbers) <= max(numbers) <= 1
            and (len(senses), len(categories)) == (len(candidate.meanings) or 1, len(CATEGORIES))
            and len(stances) in (0, len(STANCES))
            and all(abs(sum(shares) - 1) < 0.01 for shares in (categories, stances) if shares)
        )
    except (ValueError, TypeError):
        return None
    return Judgement(tuple(senses), tuple(categories), tuple(stances), threshold, version) if sound else None
