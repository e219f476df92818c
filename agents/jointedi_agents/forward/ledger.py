"""What a forwarder has to tell its receiver, what it has told it, and what it refused."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from jointedi_agents.forward.rows import LedgerRow, close_those_reported
from jointedi_agents.forward.sink import Notice
from jointedi_core.fates import Fates
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.erasures import Erasures
from jointedi_core.feedback.records import Erasure
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction
from jointedi_core.standing import Fate
from jointedi_core.stored import rows_naming, stored_flag, stored_retraction

FORMAT_VERSION = 2
_MIGRATIONS = Path(__file__).with_name("migrations")
# Every edit and delete on the platform is a retraction, so they cannot be kept as long as flags.
_RETRACTION_SECONDS = 6 * 3600
# The ledger has dropped the text of a flag that an edit keeps. Its notice waits this long for the edit's own copy.
_REPEAT_SECONDS = 3
_COLUMNS = "flag, stands, retraction, told, state, refusal, occasion, noted_at"
_DUE = "SELECT post_id FROM flags INDEXED BY flags_due WHERE state = 'due' AND noted_at <= ?"
_MOST_URGENT = "ORDER BY at_risk DESC, priority DESC, noted_at LIMIT 1"
_ERASED = Fate(False, Retraction(post_id="", reason="deleted", cause="erased"))


class NoticeLedger:
    """A SQLite file that threads may share. Each method commits before it returns, and may raise JointEDIError.

    An agent sends a retraction for every edit and delete, flagged or not. The ledger is what lets a forwarder pass on
    only those that withdraw a flag which the receiver was given, and drop repeats for a receiver that cannot.
    """

    def __init__(self, path: Path) -> None:
        self._database = database = Database(path, _MIGRATIONS, FORMAT_VERSION)
        self._fates = Fates(database.query)
        self._erasures = Erasures(database)
        # Format 1 kept retractions by their ids, which SQL cannot hash, so its migration is finished here.
        with database.transaction():
            for stored, noted_at in database.query("DELETE FROM retractions RETURNING retraction, noted_at"):
                self._fates.retractions.add(stored_retraction(stored), noted_at)

    def take(self, records: Iterable[Flag | Retraction]) -> None:
        """Makes a notice due for each record that is news to the receiver. Taking one again changes nothing."""
        with self._database.transaction():
            for record in records:
                if isinstance(record, Flag):
                    self._take_flag(record)
                else:
                    self._take_retraction(record)

    def erase(self, erasures: Iterable[Erasure]) -> None:
        """The text stays in the files until `drop_old_pages`."""
        with self._database.transaction():
            for erasure in erasures:
                self._erasures.add(erasure)
                self._erase_among(self._posts_named_by(erasure))
            self._fates.held.forget_where(self._erasures.cover)

    def erase_as_in(self, store_path: Path) -> None:
        """The feedback store remembers erasures that the topic never had, or has forgotten."""
        with self._database.transaction():
            if self._erasures.copy_from(store_path):
                self._erase_among(self._database.column("SELECT DISTINCT post_id FROM flags"))
                self._fates.held.forget_where(self._erasures.cover)

    def begin_next(self, noted_before: float, doubted: Collection[str] = ()) -> Notice | None:
        """The most urgent notice, the oldest among equals. It is recorded as perhaps received, in case of a crash.

        A person at risk does not wait behind the posts in `doubted`.
        """
        with self._database.transaction():
            post_id = self._undoubted_at_risk(noted_before, doubted)
            if (post_id := post_id or self._database.value(f"{_DUE} {_MOST_URGENT}", noted_before)) is None:
                return None
            with self._post(post_id) as rows:
                # A withdrawal goes first, or a receiver that goes by the post would drop the new flag with the old.
                row = max(
                    (each for each in rows if each.state == "due"),
                    key=lambda each: (not each.fate.stands, each.flag.is_at_risk, each.flag.rank, -each.flag.start),
                )
                if row.told == "nothing" or not row.fate.stands:
                    row.told = "maybe"
                return row.notice(rows)

    def has_undoubted_at_risk(self, doubted: Collection[str]) -> bool:
        """Whether a notice of a person at risk is due for a post that is not in `doubted`."""
        return bool(self._undoubted_at_risk(time.time(), doubted))

    def mark_delivered(self, notice: Notice) -> None:
        with self._row_of(notice) as row:
            if notice.kind == "withdrawn":
                row.told = "nothing"
            else:
                # A flag that is raised after its post's delete tells of that too.
                row.told = "post_deleted" if notice.retraction else "raised"
            # Its fate may have changed while the notice was on its way.
            if row.news:
                row.make_due(row.fate.retraction or row.flag)
            else:
                row.close()

    def mark_refused(self, notice: Notice, refusal: str) -> None:
        with self._row_of(notice) as row:
            # No one would replay the withdrawal of an erased post, so that is given up.
            if notice.kind == "withdrawn":
                row.told = "nothing" if row.is_erased else "raised"
            elif row.told == "maybe":
                row.told = "nothing"
            if not row.news:
                row.close()
            elif row.news == notice.kind:
                row.state, row.refusal = "refused", refusal

    def refused(self) -> Iterator[tuple[Notice, str]]:
        stored = self._database.query(f"SELECT {_COLUMNS} FROM flags WHERE state = 'refused' ORDER BY noted_at")
        return ((row.notice(), row.refusal or "") for row in map(_row, stored))

    def count_refused(self) -> int:
        return int(self._database.value("SELECT count(*) FROM flags WHERE state = 'refused'"))

    def due_since(self) -> float | None:
        """When the oldest notice that is due was noted."""
        return self._database.value("SELECT min(noted_at) FROM flags WHERE state = 'due'")

    def seconds_at_risk(self) -> float:
        """How long the oldest notice of a person at risk has been due or refused."""
        sql = "SELECT min(noted_at) FROM flags INDEXED BY flags_at_risk WHERE at_risk AND stands AND state != 'done'"
        since = self._database.value(sql)
        return time.time() - since if since else 0

    def make_refused_due(self) -> int:
        sql = "UPDATE flags SET state = 'due', refusal = NULL WHERE state = 'refused' RETURNING 1"
        return len(self._database.query(sql))

    def discard_refused(self) -> int:
        with self._database.transaction():
            notices = [notice for notice, _ in self.refused()]
            for notice in notices:
                with self._row_of(notice) as row:
                    row.close()
        self.drop_old_pages()
        return len(notices)

    def forget_old(self, keep_days: float) -> None:
        now = time.time()
        sql = "DELETE FROM flags WHERE state IN ('done', 'refused') AND noted_at < ?"
        self._database.query(sql, now - keep_days * 86_400)
        self._fates.held.forget_old()
        self._fates.retractions.forget_before(now - _RETRACTION_SECONDS)

    def drop_old_pages(self, patience_seconds: float = 30) -> bool:
        """Until then, text that was dropped is still in the write-ahead file."""
        return self._database.drop_old_pages(patience_seconds)

    def _undoubted_at_risk(self, noted_before: float, doubted: Collection[str]) -> str | None:
        sql = f"{_DUE} AND at_risk = 1 AND post_id NOT IN (SELECT value FROM json_each(?)) {_MOST_URGENT}"
        return self._database.value(sql, noted_before, orjson.dumps(list(doubted)).decode())

    def _take_flag(self, flag: Flag) -> None:
        if self._erasures.cover(flag):
            return
        if not (fate := self._fates.weigh(flag)).stands:
            return
        with self._post(flag.post_id) as rows:
            row = next((each for each in rows if each.flag.flag_id == flag.flag_id), None)
            if not row:
                rows.append(row := LedgerRow(flag, fate))
                row.make_due(flag)
            elif row.gives_way_to(flag, fate):
                row.flag = flag
                row.change_fate(fate)
                row.noted_at = min(row.noted_at, time.time())
                if row.state == "done":
                    row.drop_text()

    def _take_retraction(self, retraction: Retraction) -> None:
        for flag in self._fates.retract(retraction, time.time(), self._weigh_again):
            self._take_flag(flag)

    def _weigh_again(self, retraction: Retraction) -> None:
        for post_id in self._posts_named_by(retraction):
            with self._post(post_id) as rows:
                reported = [row for row in rows if row.reports_its_post]
                for row in (each for each in rows if each.fate.stands):
                    fate = self._fates.weigh(row.flag)
                    if fate.retraction and retraction.is_about(row.flag):
                        row.change_fate(fate)
                if all(row.fate.stands for row in reported):
                    continue
                # The post's report is withdrawn, so the flags that it only listed need a notice of their own.
                for row in (each for each in rows if each.fate.stands and not each.reports_its_post):
                    row.make_due(retraction)
                    if row.flag.flag_id in retraction.kept:
                        row.noted_at += _REPEAT_SECONDS

    def _erase_among(self, post_ids: Iterable[str]) -> None:
        for post_id in post_ids:
            with self._post(post_id) as rows:
                if any(self._erasures.cover(each.flag) for each in rows):
                    self._erasures.add_post(post_id)
                    for row in (each for each in rows if not each.is_erased):
                        row.fate = _ERASED
                        row.drop_text()
                        row.make_due(row.flag)

    def _posts_named_by(self, subject: Retraction | Erasure) -> list[str]:
        condition, value = rows_naming(subject)
        return self._database.column(f"SELECT DISTINCT post_id FROM flags WHERE {condition}", value)

    @contextmanager
    def _row_of(self, notice: Notice) -> Iterator[LedgerRow]:
        with self._post(notice.flag.post_id) as rows:
            known = (each for each in rows if each.flag.flag_id == notice.flag.flag_id)
            # It may have been erased and forgotten meanwhile.
            yield next(known, LedgerRow(notice.flag, _ERASED))

    @contextmanager
    def _post(self, post_id: str) -> Iterator[list[LedgerRow]]:
        """Its rows, to change or add to. What changed is saved as the block ends."""
        with self._database.transaction():
            stored = self._database.query(f"SELECT {_COLUMNS} FROM flags WHERE post_id = ? ORDER BY rowid", post_id)
            rows = list(map(_row, stored))
            before = {each.flag.flag_id: replace(each) for each in rows}
            yield rows
            close_those_reported(rows)
            for row in rows:
                if row != before.get(row.flag.flag_id):
                    self._save(row)

    def _save(self, row: LedgerRow) -> None:
        flag, (stands, retraction) = row.flag, row.fate
        if row.is_erased and row.state == "done":
            self._database.query("DELETE FROM flags WHERE flag_id = ?", flag.flag_id)
            return
        self._database.query(
            "INSERT OR REPLACE INTO flags VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(flag.flag_id, flag.post_id, flag.platform_ids.get("id"), flag.author_id, flag.is_at_risk, flag.rank),
            *(flag.to_json(), stands, retraction and retraction.to_json()),
            *(row.told, row.state, row.refusal, row.occasion, row.noted_at),
        )


def _row(cells: Any) -> LedgerRow:
    flag, stands, retraction, *progress = cells
    return LedgerRow(stored_flag(flag), Fate(bool(stands), retraction and stored_retraction(retraction)), *progress)
