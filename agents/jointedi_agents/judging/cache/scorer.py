"""A Scorer that asks another only about what it has not seen."""

import hashlib
from collections.abc import Mapping, Sequence
from threading import Lock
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
    """Threads may share one."""

    def __init__(self, scorer: Scorer, store: Store) -> None:
        self._scorer = scorer
        self.store = store
        self.hits = 0
        self.scored = 0
        self._counting = Lock()

    @property
    def version(self) -> str:
        return self._scorer.version

    @charged_to("cache")
    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        version = self.version
        keys = [_key(candidate, version) for candidate in candidates]
        distinct = dict(zip(keys, candidates, strict=True))
        judgements: dict[bytes, Judgement] = {}
        missing: dict[bytes, Candidate] = {}
        for (key, candidate), value in zip(distinct.items(), self.store.get_many(list(distinct)), strict=True):
            if value and (judgement := _parse(value, candidate, version)):
                judgements[key] = judgement
            else:
                missing[key] = candidate
        if missing:
            judgements.update(zip(missing, self._ask_and_keep(missing, version), strict=True))
        with self._counting:
            self.hits += len(candidates) - len(missing)
            self.scored += len(missing)
        return [judgements[key] for key in keys]

    def _ask_and_keep(self, missing: Mapping[bytes, Candidate], version: str) -> list[Judgement]:
        with charged_to("model"):
            fresh = self._scorer.score(list(missing.values()))
        # Under the version that answered, which is not `version` if the worker has just changed models.
        self.store.set_many(
            {
                key if each.model_version == version else _key(candidate, each.model_version): _stored(each)
                for (key, candidate), each in zip(missing.items(), fresh, strict=True)
            }
        )
        return fresh


def _key(candidate: Candidate, version: str) -> bytes:
    return _KEY_PREFIX + hashlib.blake2b(orjson.dumps([version, candidate]), digest_size=16).hexdigest().encode()


def _stored(judgement: Judgement) -> bytes:
    written = orjson.dumps([judgement.senses, judgement.categories, judgement.stances, judgement.threshold])
    # A copy, since orjson's own bytes keep a buffer of 4 KB: ten times what a cache in this process needs to hold.
    return bytes(memoryview(written))


def _parse(value: bytes, candidate: Candidate, version: str) -> Judgement | None:
    """Anything but a judgement that could answer this candidate is a miss."""
    try:
        senses, categories, stances, threshold = orjson.loads(value)
        numbers = (*senses, *categories, *stances, threshold)
        sound = (
            0 <= min(numbers) <= max(numbers) <= 1
            and (len(senses), len(categories)) == (len(candidate.meanings) or 1, len(CATEGORIES))
            and abs(sum(categories) - 1) < 0.01
            and (not stances or (len(stances) == len(STANCES) and abs(sum(stances) - 1) < 0.01))
        )
    except (ValueError, TypeError):
        return None
    return Judgement(tuple(senses), tuple(categories), tuple(stances), threshold, version) if sound else None
