"""From settings to the Scorer that judges posts. Each client is slow to import, so only the one in use is."""

from jointedi_agents.judging.cache.memory_store import MemoryStore
from jointedi_agents.judging.cache.scorer import CachedScorer, Store
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_core.models.registry import LARGE
from jointedi_core.scorer import Scorer
from jointedi_core.settings import ModelSettings


def open_model(model: ModelSettings, remote: RemoteSettings) -> Scorer:
    if remote.worker:
        from jointedi_agents.judging.remote.client import RemoteScorer
        from jointedi_agents.judging.remote.pool import WorkerPool

        workers = [RemoteScorer(remote.model_copy(update={"worker": url})) for url in remote.urls]
        pool = WorkerPool(workers) if len(workers) > 1 else workers[0]
        if model.model == LARGE:
            from jointedi_core.models.compact.large import Escalating
            from jointedi_core.models.loading import load_scorer

            return Escalating(load_scorer(), pool)
        return pool
    from jointedi_agents.judging.live_model import LiveModel

    return LiveModel(on_cpu_unless_told(model))


def on_cpu_unless_told(model: ModelSettings) -> ModelSettings:
    """CUDA is the worker's job: a process that reads posts imports torch only when told to."""
    return model.model_copy(update={"device": "cpu"}) if model.device == "auto" else model


def with_cache(scorer: Scorer, cache: CacheSettings) -> CachedScorer:
    store: Store = MemoryStore(cache.cache_seconds)
    if cache.redis:
        from jointedi_agents.judging.cache.redis_store import RedisStore

        store = RedisStore(cache)
    return CachedScorer(scorer, store)


def scorer_for_a_file(model: ModelSettings) -> CachedScorer:
    from jointedi_core.models.loading import load_chosen

    return with_cache(load_chosen(on_cpu_unless_told(model)), CacheSettings())
