"""Cached judgements in this process. When it is full, the least recently used go."""

from collections.abc import Mapping, Sequence
from threading import Lock

from cachetools import TTLCache


class MemoryStore:
    def __init__(self, seconds: float, capacity: int = 100_000) -> None:
        self._entries: TTLCache[bytes, bytes] = TTLCache(capacity, seconds)
        self._lock = Lock()

    def get_many(self, keys: Sequence[bytes]) -> list[bytes | None]:
        with self._lock:
            return list(map(self._entries.get, keys))

    def set_many(self, entries: Mapping[bytes, bytes]) -> None:
        with self._lock:
            self._entries.update(entries)

    def flush(self) -> None:
        pass
