"""Cached judgements that every agent shares."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.exceptions import ClusterCrossSlotError, ClusterError, MovedError, RedisClusterException
from redis.retry import Retry

from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.service.logs import log
from jointedi_agents.service.tls import refuse_cleartext, tls_context
from jointedi_core.errors import JointEDIError

_TIMEOUT_SECONDS = 0.5
_REST_SECONDS = 5
_FAILURES = (redis.RedisError, RedisClusterException, OSError)
# Enough to fall to every node of a small cluster.
_CHECK_KEYS = [b"jointedi:check:%d" % number for number in range(16)]
_Answer = TypeVar("_Answer")


class RedisStore:
    """On one server or a Redis Cluster. A batch waits only for its read; its writes follow in the background."""

    def __init__(self, settings: CacheSettings) -> None:
        self._settings = settings
        self._redis = _connect(redis.Redis, settings)
        self._writer = ThreadPoolExecutor(1)
        self._resting_until = 0.0

    def get_many(self, keys: Sequence[bytes]) -> list[bytes | None]:
        if keys and time.monotonic() >= self._resting_until:
            try:
                return self._ask(partial(_read, keys))
            except _FAILURES as error:
                self._rest(error)
        return [None] * len(keys)

    def set_many(self, entries: Mapping[bytes, bytes]) -> None:
        if entries:
            self._writer.submit(self._keep, entries)

    def flush(self) -> None:
        self._writer.submit(lambda: None).result()

    def check(self) -> None:
        """Writes and reads as a batch does. The one method that tells of a failure."""
        try:
            self._ask(partial(_write, {key: key for key in _CHECK_KEYS}, 60))
            found = self._ask(partial(_read, _CHECK_KEYS))
        except _FAILURES as error:
            fix = "start it, or check --redis and --redis-ca"
            if isinstance(error, ClusterError | RedisClusterException):
                fix = "check that every node of the cluster is up, at the address that it announces"
            elif isinstance(error, redis.AuthenticationError | redis.ResponseError):
                fix = "check --redis-password and its rights"
            raise JointEDIError(f"Redis does not answer ({type(error).__name__}); {fix}.") from None
        if found != _CHECK_KEYS:
            raise JointEDIError("Redis does not give back what it was given; check --redis and its maxmemory.")

    def _ask(self, request: Callable[[Any], _Answer]) -> _Answer:
        try:
            return request(self._redis)
        except (MovedError, ClusterCrossSlotError):
            # Only a node of a cluster answers so. Asking with INFO would need a right that a cache's user may lack.
            self._redis = _connect(redis.RedisCluster, self._settings)
            return request(self._redis)

    def _keep(self, entries: Mapping[bytes, bytes]) -> None:
        if time.monotonic() >= self._resting_until:
            try:
                self._ask(partial(_write, entries, self._settings.cache_seconds))
            except _FAILURES as error:
                self._rest(error)

    def _rest(self, error: Exception) -> None:
        """So that a dead Redis costs one timeout every few seconds, not one a batch."""
        self._resting_until = time.monotonic() + _REST_SECONDS
        log.warning("Redis does not answer; scoring without the cache", cause=type(error).__name__)


def _read(keys: Sequence[bytes], client: Any) -> list[bytes | None]:
    return list(client.mget_nonatomic(keys) if isinstance(client, redis.RedisCluster) else client.mget(keys))


def _write(entries: Mapping[bytes, bytes], seconds: int, client: Any) -> None:
    pipeline = client.pipeline(transaction=False)
    for key, value in entries.items():
        pipeline.set(key, value, ex=seconds)
    pipeline.execute()


def _connect(kind: Any, settings: CacheSettings) -> Any:
    """A cluster's client connects at once; a server's, when it is first used."""
    url = settings.redis.get_secret_value() if settings.redis else ""
    options: dict[str, Any] = {}
    if settings.redis_password:
        options["password"] = settings.redis_password.get_secret_value()
    if settings.redis_ca and url.startswith("rediss:"):
        tls_context(settings.redis_ca)
        options["ssl_ca_certs"] = str(settings.redis_ca)
    try:
        client = kind.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            # Once, at once: a pooled connection may have outlived a restart.
            retry=Retry(NoBackoff(), 1),
            **options,
        )
    except ValueError:
        raise JointEDIError("--redis is no Redis URL; give one like redis://127.0.0.1:6379.") from None
    if url.startswith("redis:") and client.get_connection_kwargs().get("password"):
        host = urlsplit(url).hostname or "localhost"
        refuse_cleartext("The Redis password", host, "use rediss://", allowed=settings.allow_cleartext)
    return client
