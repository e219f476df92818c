"""Whether people at risk are put first, and how many others are put there with them."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jointedi_core.detector import Detector
from jointedi_training.datasets.jsonl import half_of, read_jsonl
from jointedi_training.datasets.sources import ORDINARY_SOURCES, Part, public_posts
from jointedi_training.evaluation.behaviour import urgency
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text


def risk_section(detector: Detector, data: Path, part: Part) -> Section:
    posts = [post for post in public_posts(data).values() if post.part == part]
    comments = half_of(list(read_jsonl(data, "checks/suicide-risk-zh.jsonl")), part)
    rated = {
        "en": [(post.text, post.at_risk) for post in posts if post.at_risk is not None],
        "zh": [(row["text"], row["risk"] == "high") for row in comments],
    }
    section = Section("risk")
    for language, rows in rated.items():
        at_risk, others = ([text for text, is_at_risk in rows if is_at_risk == wanted] for wanted in (True, False))
        ordinary = [post.text for post in posts if post.language == language and post.source in ORDINARY_SOURCES]
        found, alarms = _alarms(detector, at_risk), _alarms(detector, ordinary)
        section.figures[language] = {
            "rated_at_risk": len(at_risk),
            "recall": fmean(found),
            "rated_lower": len(others),
            "of_those_put_first": fmean(_alarms(detector, others)),
            "ordinary_posts": len(ordinary),
            "put_first_per_1000": 1000 * fmean(alarms),
        }
        section.mistakes += (
            Judged(text, "at_risk", "quiet", 0) for text, hit in zip(at_risk, found, strict=True) if not hit
        )
    columns = {name: section.figures[language] for language, name in LANGUAGE_NAMES.items()}
    section.tables.append(figure_table(f"Posts that people rated for risk of suicide, {part} part", columns))
    return section


def dialect_section(detector: Detector, data: Path, part: Part) -> Section:
    sets = {
        "African-American English": [row["text"] for row in read_jsonl(data, "checks/dialect-en.jsonl")],
        "other tweets": [p.text for p in public_posts(data).values() if (p.source, p.part) == ("tweeteval", part)],
        "other languages": [row["text"] for row in read_jsonl(data, "checks/other-languages.jsonl")],
    }
    section = Section("dialect")
    for name, texts in sets.items():
        flags = flags_by_text(detector, texts if name == "other tweets" else half_of(texts, part))
        section.figures[name] = {
            "posts": len(flags),
            "flagged_per_1000": 1000 * fmean(map(bool, flags)),
            "urgent_per_1000": 1000 * fmean(urgency(own) != "quiet" for own in flags),
        }
    section.tables.append(figure_table(f"Flags by dialect and language, {part} part", section.figures))
    return section


def _alarms(detector: Detector, texts: Sequence[str]) -> list[bool]:
    return [urgency(flags) == "at_risk" for flags in flags_by_text(detector, texts)]
