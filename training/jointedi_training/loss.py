"""The paper's three-part loss."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor


class LossWeights(NamedTuple):
    joint: float = 0.5
    detection: float = 0.3
    identification: float = 0.2

    def combine(
        self,
        joint: Callable[[], "Tensor"],
        detection: Callable[[], "Tensor"],
        identification: Callable[[], "Tensor"],
    ) -> "Tensor":
        """A part with no weight is not computed: for seq2seq each is a pass of the decoder."""
        parts = zip(self, (joint, detection, identification), strict=True)
        first, *others = (weight * part() for weight, part in parts if weight)
        return sum(others, first)
