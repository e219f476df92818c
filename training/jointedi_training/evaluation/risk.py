"""Whether people at risk are put first, and how many others are put there with them."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_training.datasets.sources import ORDINARY_SOURCES, Part, public_posts
from jointedi_training.evaluation.behaviour import urgency
from jointedi_training.evaluation.halves import read_half
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text


class Rated(NamedTuple):
    at_risk: list[str]
    lower: list[str]


def rated_posts(data: Path, part: Part) -> dict[Language, Rated]:
    forum = [post for post in public_posts(data).values() if post.part == part and post.at_risk is not None]
    weibo = read_half(data, "checks/suicide-risk-zh", part)
    return {
        "en": Rated([post.text for post in forum if post.at_risk], [post.text for post in forum if not post.at_risk]),
        "zh": Rated(*([row["text"] for row in weibo if row["risk"] == risk] for risk in ("high", "low"))),
    }


def risk_section(detector: Detector, data: Path, part: Part) -> Section:
    posts = [post for post in public_posts(data).values() if post.part == part]
    section = Section("risk")
    for language, (at_risk, others) in rated_posts(data, part).items():
        ordinary = [post.text for post in posts if post.language == language and post.source in ORDINARY_SOURCES]
        found, needless = alarms(detector, at_risk), alarms(detector, ordinary)
        section.figures[language] = {
            "rated_at_risk": len(at_risk),
            "recall": fmean(found),
            "rated_lower": len(others),
            "of_those_put_first": fmean(alarms(detector, others)),
            "ordinary_posts": len(ordinary),
            "put_first_per_1000": 1000 * fmean(needless),
        }
        section.mistakes += (
            Judged(text, "at_risk", "quiet", 0) for text, hit in zip(at_risk, found, strict=True) if not hit
        )
    columns = {name: section.figures[language] for language, name in LANGUAGE_NAMES.items()}
    section.tables.append(figure_table(f"Posts that people rated for risk of suicide, {part} part", columns))
    return section


def alarms(detector: Detector, texts: Sequence[str]) -> list[bool]:
    return [urgency(flags) == "at_risk" for flags in flags_by_text(detector, texts)]
