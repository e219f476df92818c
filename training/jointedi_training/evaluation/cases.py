"""Posts that a model wrote without sight of the lexicon: is each flagged, with the right intent?"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jointedi_core.categories import Language
from jointedi_core.context import language_of
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.intents import AT_RISK
from jointedi_training.datasets.corpus import marked_spans, read_corpus
from jointedi_training.datasets.sources import Part
from jointedi_training.evaluation.metrics import share
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text

_MARK = re.compile(r"\[\[(.+?)\]\]")


class _Case(NamedTuple):
    # Empty for an innocent post.
    stance: str
    # Those on a marked term, or for an innocent post all.
    flags: list[Flag]

    @property
    def intent_is_right(self) -> bool:
        return max(self.flags, key=lambda flag: flag.rank).intent == self.stance.replace(AT_RISK, "self")


def cases_section(detector: Detector, languages: Sequence[Language], part: Part) -> Section:
    section = Section("cases")
    for language in languages:
        cases = _judged_cases(detector, language, part)
        coded = [case for case in cases if case.stance]
        spans = [span for span in marked_spans("eval-reclaimed.tsv") if language_of(span.text) == language]
        flagged = [row for row in judge_spans(detector, spans, classify=False) if row.flagged]
        section.figures[language] = {
            "coded_posts": len(coded),
            "coded_flagged": share([bool(case.flags) for case in coded]),
            "innocent_posts": len(cases) - len(coded),
            "innocent_flagged": share([bool(case.flags) for case in cases if not case.stance]),
            "intent_right_when_flagged": share([case.intent_is_right for case in coded if case.flags]),
            "reclaimed_flags_called_attack": share([r.intent == "attack" for r in flagged if r.true_intent == "self"]),
            "ironic_attacks_called_attack": share([r.intent == "attack" for r in flagged if r.true_intent == "attack"]),
        }
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"Cases, all model-written, {part} half", columns))
    return section


def _judged_cases(detector: Detector, language: Language, part: Part) -> list[_Case]:
    rows = [row for row in read_corpus("eval-cases.tsv") if (row["part"], language_of(row["text"])) == (part, language)]
    cases = []
    for row, flags in zip(rows, flags_by_text(detector, [_MARK.sub(r"\1", row["text"]) for row in rows]), strict=True):
        # Each earlier mark has taken four brackets out of the text.
        marks = [(m.start() - 4 * n, m.end() - 4 * (n + 1)) for n, m in enumerate(_MARK.finditer(row["text"]))]
        on_marks = [flag for flag in flags if any(flag.start < end and start < flag.end for start, end in marks)]
        cases.append(_Case(row["intent"], on_marks if marks else flags))
    return cases
