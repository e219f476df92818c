"""Whether a dialect, or a language that we do not cover, draws more flags than other posts."""

from pathlib import Path
from statistics import fmean

from jointedi_core.detector import Detector
from jointedi_training.datasets.sources import Part, public_posts
from jointedi_training.evaluation.behaviour import urgency
from jointedi_training.evaluation.halves import read_half
from jointedi_training.evaluation.section import Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text


def dialect_section(detector: Detector, data: Path, part: Part) -> Section:
    sets = {
        "African-American English": [row["text"] for row in read_half(data, "checks/dialect-en", part)],
        "other tweets": [p.text for p in public_posts(data).values() if (p.source, p.part) == ("tweeteval", part)],
        "other languages": [row["text"] for row in read_half(data, "checks/other-languages", part)],
    }
    section = Section("dialect")
    for name, texts in sets.items():
        flags = flags_by_text(detector, texts)
        section.figures[name] = {
            "posts": len(flags),
            "flagged_per_1000": 1000 * fmean(map(bool, flags)),
            "urgent_per_1000": 1000 * fmean(urgency(own) != "quiet" for own in flags),
        }
    section.tables.append(figure_table(f"Flags by dialect and language, {part} part", section.figures))
    return section
