"""A team's own labelled spans, judged as their stream would judge them."""

from collections import defaultdict
from collections.abc import Sequence

from jointedi_core.categories import CATEGORIES, LITERAL
from jointedi_core.context import language_of
from jointedi_core.detector import Detector
from jointedi_core.neighbours import judge
from jointedi_training.datasets.example import UNSURE
from jointedi_training.datasets.spans import LabelledSpan, match_of, question_about
from jointedi_training.evaluation.judged import (
    by_category,
    in_context,
    labels_of,
    metric_row,
    metric_table,
    six_metrics,
    threshold_section,
)
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, figure_table


def judge_spans(detector: Detector, spans: Sequence[LabelledSpan], *, classify: bool = True) -> list[Judged]:
    """A span that the lexicon does not match goes through `classify` if that is set, and else scores 0."""
    matches = [None if span.meaning else match_of(span, detector.lexicon) for span in spans]
    questions = list(map(question_about, spans, matches))
    judged = []
    for span, match, question, judgement in zip(
        spans, matches, questions, judge(detector.scorer, questions), strict=True
    ):
        said, score = (judgement.label, judgement.score) if classify else (LITERAL, 0.0)
        at_risk = False
        if match:
            ruling = detector.policy.decide(match, judgement)
            said, score = ruling.entry.category if ruling.flagged else LITERAL, ruling.score
            at_risk = ruling.at_risk
        elif span.meaning and said != LITERAL and span.label not in (LITERAL, *CATEGORIES):
            # The model cannot name a team's own category. To find the meaning is to find that.
            said = span.label
        judged.append(
            Judged(in_context(question.in_window()), span.label, said, score, span.stances, judgement.intent, at_risk)
        )
    return judged


def threshold_groups(detector: Detector, spans: Sequence[LabelledSpan]) -> dict[str, list[Judged]]:
    """By what `--threshold` can name: the severity, the category and the area of the entry that matched."""
    matched = [(span, match) for span in spans if span.label != UNSURE and (match := match_of(span, detector.lexicon))]
    judgements = judge(detector.scorer, [match.question(span.text) for span, match in matched])
    groups: defaultdict[str, list[Judged]] = defaultdict(list, {"all": [], "coded": [], "polite": []})
    for (span, match), judgement in zip(matched, judgements, strict=True):
        ruling = detector.policy.decide(match, judgement)
        entry = ruling.entry
        for name in dict.fromkeys(("all", entry.severity, entry.category, entry.area)):
            groups[name].append(Judged("", span.label, entry.category, ruling.score))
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
        if intents := [row.intent == row.true_intent for row in judged if row.true_intent]:
            figures = {"rows": len(intents), "right": sum(intents) / len(intents)}
            section.figures[language]["intent"] = figures
            section.tables.append(figure_table(f"{name}, intent", {"": figures}))
        section.plotted[name] = judged
        section.note_mistakes(judged)
    return [section, threshold_section(threshold_groups(detector, spans), precision)] if precision else [section]
