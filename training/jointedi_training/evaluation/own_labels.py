"""A team's own labelled spans, judged as their stream would judge them."""

from collections import defaultdict
from collections.abc import Sequence

from jointedi_core.categories import LITERAL
from jointedi_core.context import candidate_at, language_of
from jointedi_core.detector import Detector
from jointedi_training.datasets.spans import UNSURE, LabelledSpan, match_of
from jointedi_training.evaluation.judged import (
    by_category,
    in_context,
    labels_of,
    metric_row,
    metric_table,
    six_metrics,
    threshold_section,
)
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section


def judge_spans(detector: Detector, spans: Sequence[LabelledSpan], *, classify: bool = True) -> list[Judged]:
    """A span that the lexicon does not match goes through `classify` if that is set, and else scores 0."""
    matches = [None if span.meaning else match_of(span, detector.lexicon) for span in spans]
    candidates = [
        match.candidate(span.text) if match else candidate_at(span.text, span.start, span.end, span.meaning)
        for span, match in zip(spans, matches, strict=True)
    ]
    judged = []
    for span, match, candidate, verdict in zip(
        spans, matches, candidates, detector.scorer.score(candidates), strict=True
    ):
        said, score = (verdict.label, verdict.score) if match or classify else (LITERAL, 0.0)
        if match:
            entry, threshold = detector.sense(match, verdict)
            said = entry.category if score >= threshold and not detector.policy.ignores(entry) else LITERAL
        judged.append(Judged(in_context(candidate), span.label, said, score))
    return judged


def threshold_groups(detector: Detector, spans: Sequence[LabelledSpan]) -> dict[str, list[Judged]]:
    """By what `--threshold` can name: the severity and the category of the entry that matched."""
    matched = [(span, match) for span in spans if span.label != UNSURE and (match := match_of(span, detector.lexicon))]
    verdicts = detector.scorer.score([match.candidate(span.text) for span, match in matched])
    groups: defaultdict[str, list[Judged]] = defaultdict(list, {"all": [], "coded": [], "polite": []})
    for (span, match), verdict in zip(matched, verdicts, strict=True):
        entry, _ = detector.sense(match, verdict)
        for name in ("all", entry.severity, entry.category):
            groups[name].append(Judged("", span.label, entry.category, verdict.score))
    return groups


def evaluate_own_labels(detector: Detector, spans: Sequence[LabelledSpan], precision: float | None) -> list[Section]:
    section = Section("labels")
    for language, name in LANGUAGE_NAMES.items():
        own = [span for span in spans if span.label != UNSURE and language_of(span.text) == language]
        if not own:
            continue
        judged = judge_spans(detector, own)
        metrics = six_metrics(*labels_of(judged))
        unlisted = sum(not match_of(span, detector.lexicon) for span in own)
        categories, category_table = by_category(f"{name}, by category", judged)
        section.figures[language] = metrics | {"not_in_lexicon": unlisted, "categories": categories}
        title = f"{name}: {len(own)} spans, {unlisted} of them not in the lexicon and judged as by `classify`"
        section.tables += [metric_table(title, [metric_row("this model", metrics)]), category_table]
        section.plotted[name] = judged
        section.note_mistakes(judged)
    return [section, threshold_section(threshold_groups(detector, spans), precision)] if precision else [section]
