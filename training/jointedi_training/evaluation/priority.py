"""Whether priority puts first the flagged posts that people labelled harmful."""

from pathlib import Path

from jointedi_core.detector import Detector
from jointedi_training.datasets.sources import Part, public_posts
from jointedi_training.evaluation.metrics import area_under_curve
from jointedi_training.evaluation.section import Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text

_SETS = {"EDOS": ("edos",), "COLD": ("cold",), "SWSR": ("swsr",), "COLD and SWSR": ("cold", "swsr")}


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
