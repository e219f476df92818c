"""What each column of the compact model's output holds. A use of a term and a meaning each get such a row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jointedi_core.categories import CATEGORIES
from jointedi_core.intents import STANCES, WISH

# The log-odds that the term has a meaning such as a lexicon lists, before the meaning itself has its say.
LISTED = 0
CATEGORY = slice(1, 1 + len(CATEGORIES))
STANCE = slice(CATEGORY.stop, CATEGORY.stop + len(STANCES))
# A use and a meaning that fit each other point the same way.
SENSE = slice(STANCE.stop, STANCE.stop + 128)
# The log-odds that the term is a euphemism or a code. A plain name has its listed meaning, and is neither.
CODED = SENSE.stop
WIDTH = CODED + 1
_FIT_SCALE = 0.25
# Format 2 has one kind of risk, and one column for LISTED and CODED. The other kinds start as faint copies of the one.
_WISH = STANCE.start + STANCES.index(WISH)
FORMAT_2_COLUMNS = np.r_[: _WISH + 1, [_WISH] * (STANCE.stop - _WISH - 1), _WISH + 1 : _WISH + 129, LISTED]
FORMAT_2_WIDTH = FORMAT_2_COLUMNS.max() + 1
FORMAT_2_OFFSETS = np.array([-3 * (_WISH < column < STANCE.stop) for column in range(WIDTH)], np.float32)


def widened(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Those of a model in either format, with today's columns."""
    return rows if rows.shape[1] == WIDTH else rows[:, FORMAT_2_COLUMNS] + FORMAT_2_OFFSETS


def sense_log_odds(uses: Any, meanings: Any) -> Any:
    """That each use has each meaning: a row for a use, a column for a meaning. For numpy and torch alike.

    Given stacks of such tables, it answers for each pair of them.
    """
    fit = uses[..., SENSE] @ meanings[..., SENSE].mT
    return uses[..., LISTED, None] + meanings[..., None, :, LISTED] + _FIT_SCALE * fit
