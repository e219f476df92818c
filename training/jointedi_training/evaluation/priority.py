"""In real posts: whether a flag has the right intent, and whether priority puts harmful posts first."""

from collections.abc import Sequence
from pathlib import Path

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.sources import Part, public_posts
from jointedi_training.evaluation.metrics import area_under_curve, share
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text

_SETS = {"EDOS": ("edos",), "COLD": ("cold",), "SWSR": ("swsr",), "COLD and SWSR": ("cold", "swsr")}


def intent_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    section = Section("intent")
    labelled = [(post, span) for post, span in public_spans(data) if post.part == part and span.stances]
    for language in languages:
        spans = [span for post, span in labelled if post.language == language]
        flagged = [row for row in judge_spans(detector, spans, classify=False) if row.flagged]
        right = [row.intent == row.true_intent for row in flagged]
        section.figures[language] = {"flagged_spans": len(flagged), "intent_right": share(right)}
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"Intent in real {part} posts; model-labelled", columns))
    return section


def priority_section(detector: Detector, data: Path, part: Part) -> Section:
    posts = [post for post in public_posts(data).values() if post.part == part and post.harmful is not None]
    judged = zip(posts, flags_by_text(detector, [post.text for post in posts]), strict=True)
    flagged = [(post, flags) for post, flags in judged if flags]
    section = Section("priority")
    for name, sources in _SETS.items():
        own = [(bool(post.harmful), flags) for post, flags in flagged if post.source in sources]
        harmful = [is_harmful for is_harmful, _ in own]
        section.figures[name] = {
            "flagged_posts": len(own),
            "of_them_harmful": sum(harmful),
            "auc_of_priority": area_under_curve([max(flag.rank for flag in flags) for _, flags in own], harmful),
            "auc_of_score": area_under_curve([max(flag.score for flag in flags) for _, flags in own], harmful),
        }
    section.tables.append(figure_table(f"Flagged {part} posts, against people's labels of harm", section.figures))
    return section
