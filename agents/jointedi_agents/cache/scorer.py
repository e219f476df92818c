"""A Scorer that asks another only about what it has not seen."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Protocol

import orjson

from jointedi_core.categories import LABELS
from jointedi_core.scorer import Candidate, Scorer, Verdict

_KEY_PREFIX = b"jointedi:verdict:1:"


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

    def score(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        distinct = list(dict.fromkeys(candidates))
        version = self.version
        stored = self.store.get_many([_key(candidate, version) for candidate in distinct])
        verdicts = {
            candidate: verdict
            for candidate, value in zip(distinct, stored, strict=True)
            if (verdict := _parse(value, version))
        }
        missing = [candidate for candidate in distinct if candidate not in verdicts]
        fresh = dict(zip(missing, self._scorer.score(missing), strict=True)) if missing else {}
        # Under the version that answered, which is not `version` if the worker has just changed models.
        self.store.set_many(
            {_key(c, v.model_version): orjson.dumps([v.threshold, *v.probabilities]) for c, v in fresh.items()}
        )
        self.hits += len(candidates) - len(missing)
        self.scored += len(missing)
        verdicts |= fresh
        return [verdicts[candidate] for candidate in candidates]


def _key(candidate: Candidate, version: str) -> bytes:
    return _KEY_PREFIX + hashlib.blake2b(orjson.dumps([version, candidate]), digest_size=16).hexdigest().encode()


def _parse(value: bytes | None, version: str) -> Verdict | None:
    """Anything but a verdict is a miss."""
    if value is None:
        return None
    try:
        threshold, *probabilities = map(float, orjson.loads(value))
    except (ValueError, TypeError):
        return None
    return Verdict(tuple(probabilities), threshold, version) if len(probabilities) == len(LABELS) else None
