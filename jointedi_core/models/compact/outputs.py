"""What each column of the compact model's output holds. A use of a term and a meaning each get such a row."""

from typing import Any

from jointedi_core.categories import CATEGORIES
from jointedi_core.intents import STANCES

# The log-odds that the term has any coded sense.
CODED = 0
CATEGORY = slice(1, 1 + len(CATEGORIES))
STANCE = slice(CATEGORY.stop, CATEGORY.stop + len(STANCES))
# A use and a meaning that fit each other point the same way.
SENSE = slice(STANCE.stop, STANCE.stop + 128)
WIDTH = SENSE.stop
_FIT_SCALE = 0.25


def sense_log_odds(uses: Any, meanings: Any) -> Any:
    """That each use has each meaning: a row for a use, a column for a meaning. For numpy and torch alike."""
    return uses[:, CODED, None] + meanings[:, CODED] + _FIT_SCALE * (uses[:, SENSE] @ meanings[:, SENSE].T)
