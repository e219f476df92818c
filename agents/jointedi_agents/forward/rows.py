"""A ledger's row for one flag, and the rules for which of a post's flags the receiver is to hear of."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import orjson

from jointedi_agents.forward.sink import Kind, Notice
from jointedi_core.flag import URGENCIES, Flag
from jointedi_core.retraction import Retraction, arrival, arrived_before, is_before
from jointedi_core.standing import Fate


@dataclass(slots=True)
class LedgerRow:
    """migrations/2.sql says what the fields hold."""

    flag: Flag
    fate: Fate
    told: Literal["nothing", "maybe", "raised", "post_deleted"] = "nothing"
    state: Literal["due", "refused", "done"] = "done"
    refusal: str | None = None
    occasion: str = ""
    noted_at: float = 0

    @property
    def news(self) -> Kind | None:
        """What the receiver has yet to hear, if this flag is the one by which its post is reported."""
        if not self.fate.stands:
            return None if self.told == "nothing" else "withdrawn"
        if self.told in ("nothing", "maybe"):
            return "raised"
        now: Kind = "post_deleted" if self.fate.retraction else "raised"
        return None if self.told == now else now

    @property
    def reports_its_post(self) -> bool:
        """Whether its post was reported by this flag. The post's other flags are only listed in that notice."""
        return self.fate.stands and (self.told != "nothing" or self.state == "refused")

    @property
    def is_erased(self) -> bool:
        return bool(self.fate.retraction and self.fate.retraction.cause == "erased")

    def notice(self, siblings: Sequence["LedgerRow"] = ()) -> Notice:
        others = (each.flag for each in siblings if each.fate.stands and each.flag.flag_id != self.flag.flag_id)
        listed = tuple(sorted(others, key=lambda flag: -flag.rank)) if self.news == "raised" else ()
        return Notice(self.flag, self.fate.retraction, self.noted_at, self.news or "raised", listed, self.occasion)

    def make_due(self, cause: Flag | Retraction) -> None:
        """Queues a notice if there is news, and otherwise closes the row. `cause` goes into the notice's id."""
        self.noted_at = time.time()
        if self.news:
            self.state, self.refusal = "due", None
            self.occasion = orjson.dumps([cause.revision, *arrival(cause)[:2]]).decode()
        else:
            self.close()

    def close(self) -> None:
        self.state, self.refusal = "done", None
        self.drop_text()

    def drop_text(self) -> None:
        self.flag = replace(self.flag, text="", sentence="", passthrough={})

    def gives_way_to(self, repeat: Flag, fate: Fate) -> bool:
        """Whether a flag with the same id, which stands with that fate, is of a later version and replaces this one."""
        if not (retraction := self.fate.retraction) or fate.retraction:
            return is_before(self.flag, repeat)
        # The log forgets a retraction sooner than the row does, so `fate` may not know of the row's own.
        return not (is_before(repeat, retraction) and arrived_before(repeat, retraction))

    def change_fate(self, fate: Fate) -> None:
        before, self.fate = self.news, fate
        if not fate.stands:
            self.drop_text()
        if self.news != before:
            self.make_due(fate.retraction or self.flag)


def close_those_reported(rows: Sequence[LedgerRow]) -> None:
    """Of one post. A flag gets no notice of its own where one as urgent, of the same text, has had one."""
    reported = [each for each in rows if each.reports_its_post and each.state != "due"]
    for row in rows:
        if row.state == "due" and row.told == "nothing" and any(_covers(each, row) for each in reported):
            row.close()


def _covers(reported: LedgerRow, row: LedgerRow) -> bool:
    # The flag of a deleted post says nothing of a new post with its id, though its revision may be the greater.
    if reported.fate.retraction and not row.fate.retraction:
        return False
    is_same_text = not is_before(reported.flag, row.flag)
    return is_same_text and URGENCIES.index(reported.flag.urgency) >= URGENCIES.index(row.flag.urgency)
