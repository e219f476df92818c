"""The paper's twelve categories."""

import re
from typing import Literal

Language = Literal["en", "zh"]
Severity = Literal["coded", "polite"]

LANGUAGES: tuple[Language, ...] = ("en", "zh")
SEVERITIES: tuple[Severity, ...] = ("coded", "polite")
CATEGORIES = (
    "body functions/parts",
    "death",
    "employment/finances",
    "physical/mental attributes",
    "sexual activity",
    "politics",
    "substances",
    "weapon",
    "gender",
    "racist",
    "homosexual",
    "region",
)
LITERAL = "none"
# The order of a model's outputs.
LABELS = (LITERAL, *CATEGORIES)


def slug(name: str) -> str:
    """A category, severity or area as it stands in a topic's name: `body-functions-parts`."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip("-")


_CATEGORY_BY_SLUG = {slug(category): category for category in CATEGORIES}


def parse_category(name: str) -> str:
    """Accepts a category's name or slug in any letter case."""
    try:
        return _CATEGORY_BY_SLUG[slug(name.replace("_", " "))]
    except KeyError:
        raise ValueError(f"{name!r} is no category; choose from: {', '.join(CATEGORIES)}") from None
