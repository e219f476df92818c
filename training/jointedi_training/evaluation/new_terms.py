"""How a term fares that a team adds tomorrow, with only a meaning."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.scorer import Scorer
from jointedi_training.datasets.corpus import marked_spans, read_corpus
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.evaluation.classify import in_both_senses, real_examples
from jointedi_training.evaluation.judged import judge_examples, judgements_of, macro_f1
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table


def new_terms_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    section, scorer = Section("new-terms"), detector.scorer
    rows = zip(read_corpus("eval-new-terms.tsv"), marked_spans("eval-new-terms.tsv"), strict=True)
    written = list(stream_examples((span for row, span in rows if row["part"] == part), detector.lexicon))
    public = real_examples(detector, data, part)
    for language in languages:
        own, real = ([e for e in examples if e.candidate.language == language] for examples in (written, public))
        coded = [example for example in own if example.euphemistic]
        real = _renamed(in_both_senses(real), sorted({example.candidate.term for example in own}))
        section.figures[language] = {
            "written_rows": len(own),
            "coded_uses_fire": _firing(scorer, coded),
            "everyday_uses_fire": _firing(scorer, [example for example in own if not example.euphemistic]),
            "coded_uses_fire_with_a_wrong_meaning": _firing(scorer, _with_wrong_meanings(coded)),
            "written_macro_f1_without_a_meaning": macro_f1(scorer, [example.without_meanings() for example in own]),
            "real_rows": len(real),
            "real_macro_f1_with_a_meaning": macro_f1(scorer, real),
            "real_macro_f1_without_a_meaning": macro_f1(scorer, [example.without_meanings() for example in real]),
        }
        section.note_mistakes(judge_examples(scorer, own))
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(
        figure_table(f"Terms never trained on: model-written, and swapped into real posts; {part} part", columns)
    )
    return section


def _with_wrong_meanings(coded: Sequence[Example]) -> list[Example]:
    """Each takes the meaning of a term of another category."""
    rng = random.Random(0)
    return [e.changed(meanings=rng.choice([o for o in coded if o.label != e.label]).candidate.meanings) for e in coded]


def _firing(scorer: Scorer, examples: Sequence[Example]) -> float:
    return fmean(judgement.euphemistic for judgement in judgements_of(scorer, examples))


def _renamed(examples: Sequence[Example], words: Sequence[str]) -> list[Example]:
    """Each term is swapped for a word that the model has never seen in that sense, so only the post can tell."""
    rng = random.Random(0)
    word_for = {term: rng.choice(words) for term in sorted({example.term for example in examples})}
    return [example.changed(term=word_for[example.term], listed_as="") for example in examples]
