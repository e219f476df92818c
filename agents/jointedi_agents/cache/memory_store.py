"""Cached judgements in this process. When it is full, the least recently used go."""

import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence


class MemoryStore:
    def __init__(self, seconds: float, capacity: int = 100_000) -> None:
        self._seconds = seconds
        self._capacity = capacity
        self._entries: OrderedDict[bytes, tuple[float, bytes]] = OrderedDict()

    def get_many(self, keys: Sequence[bytes]) -> list[bytes | None]:
        now = time.monotonic()
        values: list[bytes | None] = []
        for key in keys:
            expires, value = self._entries.get(key, (now, b""))
            if expires > now:
                self._entries.move_to_end(key)
            values.append(value if expires > now else None)
        return values

    def set_many(self, entries: Mapping[bytes, bytes]) -> None:
        expires = time.monotonic() + self._seconds
        for key, value in entries.items():
            self._entries[key] = (expires, value)
            self._entries.move_to_end(key)
        while len(self._entries) > self._capacity:
            self._entries.popitem(last=False)

    def flush(self) -> None:
        pass
