"""Which verdicts count towards an adjustment, and what the model says of each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jointedi_core.adjusting.adjustment import Subjects, is_adjustable, subjects_of
from jointedi_core.adjusting.fitting import Evidence
from jointedi_core.detector import Detector, Occurrence
from jointedi_core.feedback.database import Database, key_of
from jointedi_core.feedback.records import Feedback
from jointedi_core.limits import RETRAINING_VERDICTS
from jointedi_core.models.calibrator import log_odds_of
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate

_LOOKED_AT = 10 * RETRAINING_VERDICTS
# Numbers, marks and spacing are what a wave's posts vary.
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_WORDING_BYTES = 12


def latest_verdicts(database: Database) -> list[Feedback]:
    """One for each decision and term, so a wave is one. Reviewers take turns, so none can crowd out the others."""
    records = database.column(
        """WITH latest AS (
            SELECT * FROM verdicts WHERE verdict IN ('euphemistic', 'literal') AND NOT text_dropped
            ORDER BY serial DESC LIMIT ?
        ), decided AS (
            SELECT min(serial) AS first, reviewer, record FROM latest
            GROUP BY reviewer, coalesce(decision_id, wording), json_extract(record, '$.term')
        )
        SELECT record FROM decided
        ORDER BY row_number() OVER (PARTITION BY reviewer ORDER BY first DESC), first DESC LIMIT ?""",
        *(_LOOKED_AT, RETRAINING_VERDICTS),
    )
    return list(map(Feedback.model_validate_json, records))


class _Answer(NamedTuple):
    subjects: Subjects
    log_odds: float
    wording: str


class Witness:
    """Has the model judge each verdict's span once. It remembers the answers, and no text."""

    def __init__(self, detector: Detector) -> None:
        self.detector = detector
        self._answers: dict[bytes, _Answer | None] = {}

    def evidence(self, verdicts: Sequence[Feedback]) -> list[Evidence]:
        keys = [key_of(each.sentence, each.start - each.sentence_start, each.marked, each.term) for each in verdicts]
        self._ask({key: verdict for key, verdict in zip(keys, verdicts, strict=True) if key not in self._answers})
        self._answers = {key: self._answers.get(key) for key in keys}
        return [
            Evidence(
                **answer._asdict(),
                is_coded=verdict.verdict == "euphemistic",
                reviewer=verdict.reviewer,
                author=verdict.author_id,
                case=verdict.decision_id or verdict.post_id,
                # Of the desk's verdicts, only a reported miss names no term and no flag.
                is_reported_miss=bool(verdict.decision_id and not (verdict.term or verdict.flag_id)),
            )
            for key, verdict in zip(keys, verdicts, strict=True)
            if (answer := self._answers[key])
        ]

    def _ask(self, verdicts: dict[bytes, Feedback]) -> None:
        found = {key: occurrence for key, each in verdicts.items() if (occurrence := self._occurrence_of(each))}
        for (key, occurrence), judgement in zip(found.items(), self.detector.score(list(found.values())), strict=True):
            if is_adjustable(candidate := occurrence.candidate, judgement):
                self._answers[key] = _Answer(subjects_of(candidate), log_odds_of(judgement.score), _wording(candidate))

    def _occurrence_of(self, verdict: Feedback) -> Occurrence | None:
        """The marked term, unless it is always coded. A verdict that names one says nothing of others in its span."""
        start, end = verdict.start - verdict.sentence_start, verdict.end - verdict.sentence_start
        for occurrence in self.detector.find(Post(verdict.post_id, {"text": verdict.sentence})).occurrences:
            match = occurrence.match
            is_marked = start <= match.start < end and match.end <= end + 1
            is_named = not verdict.term or verdict.term.lower() in (entry.term.lower() for entry in match.entries)
            if is_marked and is_named and not any(entry.always for entry in match.entries):
                return replace(occurrence, candidate=replace(occurrence.candidate, in_full=True))
        return None


def _wording(candidate: Candidate) -> str:
    """A hash of the letters next to the term, which the posts of a wave share."""
    before, after = (_NOT_LETTERS.sub("", side).casefold().encode() for side in (candidate.before, candidate.after))
    return key_of(before[-_WORDING_BYTES:].hex(), after[:_WORDING_BYTES].hex()).hex()
