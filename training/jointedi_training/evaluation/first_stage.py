"""What the first stage saves, and what it costs: the same posts with it and without it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_training.datasets.dev_posts import labelled_ordinary_posts
from jointedi_training.datasets.sources import Part
from jointedi_training.evaluation.metrics import share
from jointedi_training.evaluation.recall import checks
from jointedi_training.evaluation.risk import alarms, rated_posts
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table
from jointedi_training.evaluation.stream import caught, due_marks


class _InFull:
    """A Scorer whose first stage settles nothing."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    @property
    def version(self) -> str:
        return self._scorer.version

    def score(self, candidates: Sequence[Candidate]) -> list[Judgement]:
        return self._scorer.score([replace(candidate, in_full=True) for candidate in candidates])


def first_stage_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    section, without = Section("first-stage"), detector.with_scorer(_InFull(detector.scorer))
    ordinary, sets, rated = labelled_ordinary_posts(data, part), checks(data, part), rated_posts(data, part)
    for language in languages:
        posts = [Post("", {"text": post.text}) for post in ordinary if post.language == language]
        terms = [each for each in detector.occurrences(posts) if not each.match.is_sentence]
        judged, judged_in_full = detector.score(terms), without.score(terms)
        due = [check.spans for check in sets.values() if check.language == language] + [due_marks(data, language)]
        at_risk = rated[language].at_risk
        recalls_lost = [share(caught(without, spans)) - share(caught(detector, spans)) for spans in due]
        recalls_lost.append(share(alarms(without, at_risk)) - share(alarms(detector, at_risk)))
        section.figures[language] = {
            "matches": len(terms),
            "settled": share([one != other for one, other in zip(judged, judged_in_full, strict=True)]),
            "flags_without_it": len(without.flags(terms, judged_in_full)),
            "flags_with_it": len(detector.flags(terms, judged)),
            "most_recall_lost": max(recalls_lost),
        }
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"The first stage, {part} part", columns))
    return section
