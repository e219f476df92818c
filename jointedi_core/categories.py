"""What a term can stand for: the paper's twelve categories, three of ours, and any that a team names."""

import difflib
import re
from functools import lru_cache
from typing import Literal

Language = Literal["en", "zh"]
Severity = Literal["coded", "polite", "plain"]

LANGUAGES: tuple[Language, ...] = ("en", "zh")
SEVERITIES: tuple[Severity, ...] = ("coded", "polite", "plain")
PAPER_CATEGORIES = (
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
# Those that the default model can name by itself, in the order of its outputs.
CATEGORIES = (*PAPER_CATEGORIES, "fraud", "gambling", "contact")
HATE_CATEGORIES = ("gender", "racist", "homosexual", "region")
LITERAL = "none"
# The order of the outputs of a model that gives the paper's 13 answers.
PAPER_LABELS = (LITERAL, *PAPER_CATEGORIES)

# Short and in Latin letters, since it can name a topic.
_OWN_CATEGORY = re.compile(r"(?=.{1,40}$)[a-z][a-z0-9]*([ /&._-]{1,3}[a-z0-9]+){0,3}")


def slug(name: str) -> str:
    """A category, severity or area as it stands in a topic's name: `body-functions-parts`."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip("-")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """The same for every way to spell one category or area."""
    return slug(name.replace("_", " "))


_CATEGORY_BY_KEY = {name_key(category): category for category in CATEGORIES}


@lru_cache
def parse_category(name: str) -> str:
    """A built-in category, by its name or slug in any letter case, or a team's own. Raises ValueError."""
    key, own = name_key(name), " ".join(name.lower().split())
    if key in _CATEGORY_BY_KEY:
        return _CATEGORY_BY_KEY[key]
    # A slip of the finger must not found a category.
    for meant in difflib.get_close_matches(key, _CATEGORY_BY_KEY, 1, cutoff=0.85):
        raise ValueError(f"{name!r} is no category; did you mean {_CATEGORY_BY_KEY[meant]}?")
    if own == LITERAL or not _OWN_CATEGORY.fullmatch(own):
        raise ValueError(f"{name[:70]!r} is no category; name one of your own in up to four words of Latin letters")
    return own
