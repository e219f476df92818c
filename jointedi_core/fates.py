"""The rules of standing.py, for a service that must act on flags and retractions as they arrive."""

from collections.abc import Callable, Iterable

from jointedi_core.flag import Flag
from jointedi_core.held_flags import HeldFlags
from jointedi_core.retraction import Retraction
from jointedi_core.retraction_log import Query, RetractionLog
from jointedi_core.standing import Fate, fate_of, may_await_a_delete


class Fates:
    """Records may come in any order, and more than once. Call it within the transaction that stores the result."""

    def __init__(self, query: Query) -> None:
        self.retractions = RetractionLog(query)
        self.held = HeldFlags(query)

    def weigh(self, flag: Flag) -> Fate:
        """Its fate as far as is known. If a late delete could yet make it stand, a copy is held for `retract`."""
        retractions = self.retractions.about(flag)
        if may_await_a_delete(flag, retractions):
            self.held.add(flag)
        return fate_of(flag, retractions)

    def retract(
        self, retraction: Retraction, seen_at: float, weigh_again: Callable[[Retraction], None]
    ) -> Iterable[Flag]:
        """Unless it is no news, logs it and calls `weigh_again`, which must `weigh` the stored flags that it names.

        Returns the held flags that it may decide. Take each again as if it had just arrived.
        """
        if not self.retractions.add(retraction, seen_at):
            return ()
        weigh_again(retraction)
        return self.held.release(retraction)
