"""What an agent has done, for its log and its metrics."""

from collections import Counter
from dataclasses import asdict
from itertools import product

from jointedi_agents.judging.cache.scorer import CachedScorer
from jointedi_agents.service import metrics
from jointedi_agents.service.logs import log
from jointedi_agents.stream.judging import Batch
from jointedi_core.categories import CATEGORIES, SEVERITIES
from jointedi_core.intents import RISK_AREAS
from jointedi_core.outcome import Tally


class Totals:
    def __init__(self, scorer: CachedScorer) -> None:
        self._scorer = scorer
        self._tally = Tally()
        self._exported: Counter[str] = Counter()
        self._reported = 0
        # Prometheus sees no increase in a series that appears with its first count.
        for labels in product(CATEGORIES, SEVERITIES):
            metrics.FLAGS.labels(*labels)
        for area in RISK_AREAS:
            metrics.FLAGS_BY_AREA.labels(area, "at_risk")
        self._export()

    def add(self, batch: Batch) -> None:
        outcomes = batch.outcomes
        metrics.BATCH_RECORDS.observe(len(outcomes))
        for outcome in outcomes:
            self._tally.add(outcome)
        eventful = [outcomes[place] for place in batch.with_effects]
        flags = [flag for outcome in eventful for flag in outcome.flags]
        for counter, all_labels in (
            (metrics.RETRACTIONS, [(each.reason,) for outcome in eventful for each in outcome.retractions]),
            (metrics.FLAGS, [(flag.category, flag.severity) for flag in flags]),
            (metrics.FLAGS_BY_AREA, [(flag.area, flag.urgency) for flag in flags]),
        ):
            for labels, count in Counter[tuple[str, ...]](all_labels).items():
                counter.labels(*labels).inc(count)
        if latest := next((outcome.judgements[-1] for outcome in reversed(outcomes) if outcome.judgements), None):
            metrics.show_version("model", latest.model_version)
        self._export()

    def report(self) -> None:
        if self._tally.records != self._reported:
            self._reported = self._tally.records
            log.info("Totals", **asdict(self._tally), cached=self._scorer.hits, scored=self._scorer.scored)

    def _export(self) -> None:
        tally, scorer = self._tally, self._scorer
        for counter, counts in (
            (metrics.RECORDS, {"judged": tally.judged, "skipped": tally.skipped, "failed": tally.failed}),
            (metrics.PARTLY_JUDGED, {"cut_short": tally.cut_short, "other_language": tally.other_language}),
            (metrics.CANDIDATES, {"cache": scorer.hits, "model": scorer.scored}),
        ):
            for label, count in counts.items():
                counter.labels(label).inc(count - self._exported[label])
                self._exported[label] = count
