"""From settings to the Scorer that judges posts. Each client is slow to import, so only the one in use is."""

from jointedi_agents.cache.memory_store import MemoryStore
from jointedi_agents.cache.scorer import CachedScorer, Store
from jointedi_agents.settings import CacheSettings, RemoteSettings
from jointedi_core.scorer import Scorer
from jointedi_core.settings import ModelSettings


def open_scorer(model: ModelSettings, remote: RemoteSettings, cache: CacheSettings) -> CachedScorer:
    store: Store = MemoryStore(cache.cache_seconds)
    if cache.redis:
        from jointedi_agents.cache.redis_store import RedisStore

        store = RedisStore(cache)
    scorer: Scorer
    if remote.worker:
        from jointedi_agents.worker.client import RemoteScorer

        scorer = RemoteScorer(remote)
    else:
        from jointedi_core.models.loading import load_scorer

        # CUDA is the worker's job: a process that reads posts imports torch only when told to.
        scorer = load_scorer(model.model, "cpu" if model.device == "auto" else model.device)
    return CachedScorer(scorer, store)
