"""A team's lexicon file, followed while the agent runs."""

import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from jointedi_agents.service.logs import log
from jointedi_agents.service.metrics import show_version
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.lexicon import Lexicon, terms_written
from jointedi_core.lexicon.loading import load_lexicon
from jointedi_core.settings import LexiconSettings

# Longer than a slow copy or a network drive pauses in the middle of a file.
_SHORTENED_WAIT_SECONDS = 30


class _Stamp(NamedTuple):
    inode: int
    modified: int
    size: int


class _Version(NamedTuple):
    lexicon: Lexicon
    # Of the team's file.
    terms: list[str]
    content: bytes

    def is_cut_from(self, earlier: "_Version") -> bool:
        """A file that is cut at a row's end, or in its last cell, has no mistake to show for it."""
        lost_last_row = bool(earlier.terms) and earlier.terms[-1] in Counter(earlier.terms) - Counter(self.terms)
        return lost_last_row or (earlier.content.startswith(self.content) and earlier.content != self.content)


class LiveLexicon:
    """A file that is replaced by a rename is whole. One that is written in place may not be yet."""

    def __init__(self, settings: LexiconSettings, prepare: Callable[[Lexicon], object]) -> None:
        """`prepare` runs before a lexicon goes live, and may refuse it with a JointEDIError."""
        self._settings = settings
        self._prepare = prepare
        self._file = None if settings.lexicon_version else settings.lexicon
        self._seen = self._stamp()
        self._written_in_place = False
        self._unread = False
        self._waiting: _Version | None = None
        self._due = 0.0
        self._go_live(self._read())

    @property
    def current(self) -> Lexicon:
        return self._live.lexicon

    def check(self) -> None:
        """Blocks. Call it about once a second: a change is read once two calls have seen the same."""
        if self._has_changed():
            return
        if self._unread:
            self._take_change()
        if self._waiting and time.monotonic() >= self._due:
            try:
                self._go_live(self._waiting)
                self._waiting = None
            except JointEDIError as obstacle:
                log.error("The new lexicon cannot go live yet", problem=str(obstacle))

    def _has_changed(self) -> bool:
        previous, self._seen = self._seen, self._stamp()
        if self._seen == previous:
            return False
        self._written_in_place = not (previous and self._seen) or previous.inode == self._seen.inode
        self._unread, self._waiting = True, None
        return True

    def _take_change(self) -> None:
        self._unread = False
        try:
            version = self._read()
        except JointEDIError as mistake:
            log.error("The lexicon is broken; keeping the last good one", problem=str(mistake))
            return
        if self._has_changed():
            return
        self._waiting, self._due = version, time.monotonic()
        if self._written_in_place and version.is_cut_from(self._live):
            self._due += _SHORTENED_WAIT_SECONDS
            log.warning("The lexicon lost its end, and may be half written; waiting", seconds=_SHORTENED_WAIT_SECONDS)

    def _read(self) -> _Version:
        lexicon = load_lexicon(self._settings)
        if not self._file:
            return _Version(lexicon, [], b"")
        try:
            return _Version(
                lexicon, terms_written(self._file, self._settings.lexicon_encoding), self._file.read_bytes()
            )
        except OSError as error:
            raise JointEDIError(f"Cannot read {self._file} ({error.strerror}); check --lexicon.") from None

    def _go_live(self, version: _Version) -> None:
        lexicon = version.lexicon
        self._prepare(lexicon)
        LexiconHistory(self._settings.state_dir).keep(lexicon)
        self._live = version
        log.info("Lexicon in force", lexicon_version=lexicon.version, entries=len(lexicon.entries))
        show_version("lexicon", lexicon.version)

    def _stamp(self) -> _Stamp | None:
        if not self._file:
            return None
        try:
            status = self._file.stat()
        except OSError:
            return None
        return _Stamp(status.st_ino, status.st_mtime_ns, status.st_size)
