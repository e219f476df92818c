"""Recall where every model may make as many mistakes, so that none leads by a lower threshold."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.intents import THRESHOLD_AT_RISK
from jointedi_core.lexicon.match import Match
from jointedi_core.policy import Ruling
from jointedi_core.post import Post
from jointedi_training.datasets.dev_posts import DevPost, labelled_ordinary_posts
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.metrics import highest_score_barred, share
from jointedi_training.evaluation.recall import checks
from jointedi_training.evaluation.risk import rated_posts
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table
from jointedi_training.evaluation.stream import due_marks

# In 1,000 ordinary posts, a model may give this many false flags on terms, and as many alarms for a person at risk.
ALLOWED_PER_1000 = 2


class _Answer(NamedTuple):
    match: Match
    ruling: Ruling
    risk: float


def equal_cost_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    """The thresholds are set on the posts that they are counted on. So it compares models, and promises nothing."""
    section = Section("equal-cost")
    ordinary, sets, rated = labelled_ordinary_posts(data, part), checks(data, part), rated_posts(data, part)
    for language in languages:
        posts = [post for post in ordinary if post.language == language]
        answers = _answers(detector, [post.text for post in posts])
        allowed = ALLOWED_PER_1000 * len(posts) // 1000
        score_to_beat = highest_score_barred(_scores_if_false(posts, answers), allowed)
        risk_to_beat = highest_score_barred(list(map(_risk_of_post, answers)), allowed)

        due = {name: check.spans for name, check in sets.items() if check.language == language}
        due["marks"] = due_marks(data, language)
        at_risk = _answers(detector, rated[language].at_risk)
        figures = section.figures[language] = {
            "mistakes_allowed_per_1000": ALLOWED_PER_1000,
            "at_risk": share([_risk_of_post(own) > risk_to_beat for own in at_risk]),
        }
        for name, spans in due.items():
            figures[name] = share([score > score_to_beat for score in _best_scores(detector, spans)])
        title = f"Recall at equal false flags and equal alarms, {part} part"
        section.tables.append(figure_table(title, {LANGUAGE_NAMES[language]: figures}))
    return section


def _answers(detector: Detector, texts: Sequence[str]) -> list[list[_Answer]]:
    """For each text, all that the model was asked about, flagged or not."""
    found = detector.occurrences(Post(str(place), {"text": text}) for place, text in enumerate(texts))
    answers: list[list[_Answer]] = [[] for _ in texts]
    for each, judgement in zip(found, detector.score(found), strict=True):
        ruling = detector.policy.decide(each.match, judgement)
        answers[int(each.post.id)].append(_Answer(each.match, ruling, judgement.risk))
    return answers


def _terms(answers: Sequence[_Answer]) -> list[_Answer]:
    """Those that some threshold would flag."""
    return [each for each in answers if not (each.match.is_sentence or each.ruling.barred)]


def _scores_if_false(posts: Sequence[DevPost], answers: Sequence[Sequence[_Answer]]) -> list[float]:
    return [
        ruling.score
        for post, own in zip(posts, answers, strict=True)
        for match, ruling, _ in _terms(own)
        if post.is_false_flag(match.start, match.end, ruling.severity)
    ]


def _best_scores(detector: Detector, spans: Sequence[LabelledSpan]) -> list[float]:
    return [
        max((ruling.score for match, ruling, _ in _terms(own) if span.overlaps(match.start, match.end)), default=0)
        for span, own in zip(spans, _answers(detector, [span.text for span in spans]), strict=True)
    ]


def _risk_of_post(answers: Sequence[_Answer]) -> float:
    """A term raises an alarm only where it has its coded sense."""
    able = (each for each in answers if each.match.is_sentence or each.ruling.score >= THRESHOLD_AT_RISK)
    return max((each.risk for each in able), default=0)
