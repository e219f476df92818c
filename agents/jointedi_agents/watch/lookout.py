"""What the watch remembers, and one look for new words. It knows no Kafka."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from jointedi_agents.watch.findings import Finding, Findings, FindingsFile, Place, digest_of, replace_whole
from jointedi_agents.watch.settings import WatchSettings
from jointedi_core.discovery.comparing import PAST_SECONDS, sort_into
from jointedi_core.discovery.new_words import PROPOSED_SCORE, NewWord, find_new_words
from jointedi_core.discovery.past import Past
from jointedi_core.discovery.recent import Recent
from jointedi_core.discovery.rising import Use
from jointedi_core.errors import JointEDIError
from jointedi_core.feedback.records import Erasure
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.post import Event
from jointedi_core.scorer import Scorer

_DAY = 86_400
_HALF_LIFE_SECONDS = 14 * _DAY
# A word stops rising once it is a part of the past, which may be before a lead has looked.
_KEPT_SECONDS = 14 * _DAY
_MOST_OF_A_LOOK, _MOST_KEPT = 20, 40
_TREND_PARTS = 12


class Lookout:
    """Recent posts are in memory alone. After a restart, give it the posts from `counted_until` again."""

    def __init__(self, settings: WatchSettings, state_dir: Path, now: float) -> None:
        self._settings = settings
        self._recent_seconds = settings.recent_hours * 3600
        self._file = FindingsFile(state_dir)
        self._findings = self._file.read()
        self._past_path = self._file.path.with_name("past.npz")
        self._recent = Recent()
        self._past, self.counted_until = _load_past(self._past_path) or (Past(), now - PAST_SECONDS)

    def take(self, events: Iterable[tuple[Event, float]], now: float) -> None:
        """Each with its record's time."""
        # A time in the future would keep a post recent until then.
        timed = ((event, min(when, now)) for event, when in events)
        sort_into(self._recent, self._past, timed, now - self._recent_seconds)

    def erase(self, erasure: Erasure) -> None:
        """It takes effect at the next look. Any thread may call it."""
        self._recent.erase(erasure)

    def look(self, lexicon: Lexicon, scorer: Scorer, now: float) -> Findings:
        """Call it only when every post until `now` has been taken. Blocks, and raises JointEDIError."""
        self._age(now)
        texts = list(self._recent.texts())
        words = {each.term: each for each in self._findings.words if each.seen_at > now - _KEPT_SECONDS}
        for word in find_new_words(texts, self._past, lexicon, scorer, _MOST_OF_A_LOOK):
            if word.score >= PROPOSED_SCORE:
                words[word.entry.term] = self._finding(word, words.get(word.entry.term), now)
        # Old findings give way, or those that were dismissed would keep out the new.
        kept = sorted(words.values(), key=lambda each: -each.score * 0.5 ** ((now - each.seen_at) / _KEPT_SECONDS))
        self._findings = Findings(
            looked_at=now,
            look_seconds=self._settings.look_seconds,
            recent_texts=len(texts),
            past_texts=round(self._past.texts),
            words=kept[:_MOST_KEPT],
        )
        self._file.write(self._findings)
        return self._findings

    def _age(self, now: float) -> None:
        until, past = max(self.counted_until, now - self._recent_seconds), self._past
        # Not at the first look, or the past that was just read would be taken for weeks old.
        if self._past_path.exists():
            past.fade(0.5 ** ((until - self.counted_until) / _HALF_LIFE_SECONDS))
        past.add(each.text for each in self._recent.expire(until))
        self.counted_until = until
        replace_whole(self._past_path, lambda file: np.savez(file, counts=past.counts, texts=past.texts, until=until))

    def _finding(self, word: NewWord, earlier: Finding | None, now: float) -> Finding:
        times = [use.of.posted_at for use in word.rising.uses()]
        trend, _ = np.histogram(times, _TREND_PARTS, (now - self._recent_seconds, now))
        return Finding(
            term=word.entry.term,
            category=word.entry.category,
            meaning=word.entry.meaning,
            nearest_meaning=word.nearest_meaning,
            score=round(word.score, 2),
            uses=len(times),
            authors=word.rising.authors,
            expected=round(word.rising.expected, 1),
            trend=trend.tolist(),
            hours=self._settings.recent_hours,
            since=earlier.since if earlier and earlier.seen_at > now - self._recent_seconds else now,
            seen_at=now,
            examples=list(map(_place, word.examples)),
        )


def _place(use: Use) -> Place:
    (start, end), text = use.span, use.of
    digest = digest_of(text.post_id, text.text)
    return Place(partition=text.partition, offset=text.offset, digest=digest, start=start, end=end)


def _load_past(path: Path) -> tuple[Past, float] | None:
    try:
        with np.load(path) as saved:
            return Past(saved["counts"], float(saved["texts"])), float(saved["until"])
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        raise JointEDIError(f"Cannot read {path}; delete it, and the watch will count the topic again.") from None
