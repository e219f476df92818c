"""How a term fares that a team adds tomorrow, with only a meaning."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.scorer import Scorer
from jointedi_training.datasets.corpus import held_out_terms, marked_spans, public_spans, read_corpus
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.evaluation.judged import judge_examples, labels_of
from jointedi_training.evaluation.metrics import detection_macro_f1
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table


def new_terms_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    section, scorer = Section("new-terms"), detector.scorer
    rows = zip(read_corpus("eval-new-terms.tsv"), marked_spans("eval-new-terms.tsv"), strict=True)
    written = list(stream_examples((span for row, span in rows if row["part"] == part), detector.lexicon))
    public = stream_examples((span for _, span in public_spans(data)), detector.lexicon)
    held_out = [example for example in public if example.term in held_out_terms()]
    for language in languages:
        own, real = ([e for e in examples if e.candidate.language == language] for examples in (written, held_out))
        coded, real = [example for example in own if example.euphemistic], _in_both_senses(real)
        section.figures[language] = {
            "written_rows": len(own),
            "coded_uses_fire": _firing(scorer, coded),
            "everyday_uses_fire": _firing(scorer, [example for example in own if not example.euphemistic]),
            "coded_uses_fire_with_a_wrong_meaning": _firing(scorer, _with_wrong_meanings(coded)),
            "written_macro_f1_without_a_meaning": _macro_f1(scorer, [_asked(example, ()) for example in own]),
            "real_rows": len(real),
            "real_macro_f1_with_a_meaning": _macro_f1(scorer, real),
            "real_macro_f1_without_a_meaning": _macro_f1(scorer, [_asked(example, ()) for example in real]),
        }
        section.note_mistakes(judge_examples(scorer, own))
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"Terms never trained on: model-written ({part} half) and real", columns))
    return section


def _asked(example: Example, meanings: tuple[str, ...]) -> Example:
    return replace(example, candidate=replace(example.candidate, meanings=meanings))


def _with_wrong_meanings(coded: Sequence[Example]) -> list[Example]:
    """Each takes the meaning of a term of another category."""
    rng = random.Random(0)
    return [
        _asked(e, rng.choice([other for other in coded if other.label != e.label]).candidate.meanings) for e in coded
    ]


def _firing(scorer: Scorer, examples: Sequence[Example]) -> float:
    return fmean(judgement.euphemistic for judgement in scorer.score([example.candidate for example in examples]))


def _macro_f1(scorer: Scorer, examples: Sequence[Example]) -> float:
    return detection_macro_f1(*labels_of(judge_examples(scorer, examples)))


def _in_both_senses(examples: Sequence[Example]) -> list[Example]:
    """Terms whose rarer sense has a tenth of their uses or more."""
    uses: defaultdict[str, list[bool]] = defaultdict(list)
    for example in examples:
        uses[example.term].append(example.euphemistic)
    return [example for example in examples if 0.1 <= fmean(uses[example.term]) <= 0.9]
