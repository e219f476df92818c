"""Every metric. docs/reference.md is generated from this file, and `make deploy-check` holds deploy/ to it."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_SIZES = (1, 4, 16, 64, 128, 256, 512, 2048)

RECORDS = Counter("jointedi_records_total", "Records that were judged, skipped as no post, or failed.", ["outcome"])
PARTLY_JUDGED = Counter(
    "jointedi_partly_judged_posts_total", "Posts with terms passed over: cut_short, or other_language.", ["why"]
)
FLAGS = Counter("jointedi_flags_total", "Flags that Kafka confirmed.", ["category", "severity"])
FLAGS_BY_AREA = Counter(
    "jointedi_flags_by_area_total", "The same, by area and urgency: quiet, urgent or at_risk.", ["area", "urgency"]
)
CANDIDATES = Counter("jointedi_candidates_total", "Matches answered by the cache, or by the model.", ["answered_by"])
LAG = Gauge("jointedi_lag_records", "Records that the whole group has yet to commit.", ["group"])
BATCH_RECORDS = Histogram("jointedi_batch_records", "Records in an agent's batch.", buckets=_SIZES)
STAGE_SECONDS = Histogram(
    "jointedi_stage_seconds", "A batch's time in match, judge or publish.", ["stage"], buckets=_SECONDS
)
PROCESSOR_SECONDS = Counter(
    "jointedi_processor_seconds_total", "Processor time, but for the model's own threads.", ["stage"]
)
RETRIES = Counter(
    "jointedi_retries_total", "Times that work was held for the model, a registry, the broker or a receiver."
)
VERSIONS = Gauge("jointedi_version_info", "1 for the model, and the lexicon, in use.", ["part", "version"])
WORKER_BATCH = Histogram("jointedi_worker_batch_candidates", "Candidates in a worker's batch.", buckets=_SIZES)
WORKER_QUEUE_SECONDS = Histogram("jointedi_worker_queue_seconds", "A request's wait for the model.", buckets=_SECONDS)
WORKER_MODEL_SECONDS = Histogram("jointedi_worker_model_seconds", "The model's time for a batch.", buckets=_SECONDS)
WATCH_RECORDS = Counter("jointedi_watch_records_total", "Records of the posts topic that the watch has read.")
WATCH_LOOKED = Gauge("jointedi_watch_looked_timestamp_seconds", "When the watch last looked for new words; else 0.")
PROPOSED_TERMS = Gauge("jointedi_proposed_terms", "Terms that wait for a lead: strong, or other.", ["strength"])
UNREADABLE = Counter("jointedi_unreadable_records_total", "Records on our own topics that were passed over.")
READY = Gauge("jointedi_ready", "1 while /ready answers 200, and otherwise 0.")
RETRACTIONS = Counter("jointedi_retractions_total", "Retractions that Kafka confirmed.", ["reason"])
CHECKS = Counter("jointedi_checks_total", "Requests that `serve` answered, by HTTP status.", ["status"])
CHECK_SECONDS = Histogram("jointedi_check_seconds", "The time that `serve` took over a request.", buckets=_SECONDS)
REFUSED_CONNECTIONS = Counter(
    "jointedi_refused_connections_total", "Connections past the limit of `serve`, a worker or the desk."
)
FORWARDED = Counter(
    "jointedi_forwarded_total", "Records that `forward` delivered, or that the receiver refused.", ["sink", "outcome"]
)
FORWARD_LAG = Gauge(
    "jointedi_forward_lag_records", "Records of the flags topics that `forward` has yet to do.", ["sink"]
)
REFUSED = Gauge("jointedi_refused_notices", "Notices that a receiver refused, and that wait to be replayed.", ["sink"])
UNDELIVERED_AT_RISK = Gauge(
    "jointedi_undelivered_at_risk_seconds", "The age of the oldest due or refused notice of a person at risk.", ["sink"]
)
WAITING = Gauge("jointedi_waiting_flags", "Flags that wait at the review desk: at_risk, or other.", ["area", "urgency"])
OLDEST_CASE = Gauge(
    "jointedi_oldest_case_seconds", "How long the desk's oldest case has waited: at_risk, or any.", ["urgency"]
)
VERDICTS = Counter("jointedi_verdicts_total", "Decisions made on the review page.", ["verdict"])
UNSENT_VERDICTS = Gauge(
    "jointedi_unsent_verdicts", "Verdicts and decisions that the review desk has saved, and Kafka has yet to take."
)
RETRAININGS = Counter("jointedi_retrainings_total", "Retrainings that passed, were refused, or failed.", ["result"])

CATALOGUE = [value for value in list(globals().values()) if isinstance(value, Counter | Gauge | Histogram)]
_versions: dict[str, str] = {}


def metric_names() -> set[str]:
    """As Prometheus sees them."""
    suffixes = {"counter": ["_total"], "gauge": [""], "histogram": ["_bucket", "_sum", "_count"]}
    families = (family for metric in CATALOGUE for family in metric.describe())
    return {family.name + suffix for family in families for suffix in suffixes[family.type]}


def show_version(part: str, version: str) -> None:
    if (earlier := _versions.get(part)) != version:
        if earlier:
            VERSIONS.remove(part, earlier)
        _versions[part] = version
        VERSIONS.labels(part, version).set(1)
