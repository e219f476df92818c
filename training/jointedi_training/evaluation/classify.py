"""`classify` with no meaning, on labelled terms in real posts."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.evaluation.judged import judge_examples, macro_f1
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, figure_table


def classify_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    section = Section("classify")
    examples = real_examples(detector, data, part)
    polite = {entry.term for entry in detector.lexicon.entries if entry.severity == "polite"}
    for language in languages:
        own = [example for example in examples if example.candidate.language == language and not example.plain]
        groups = {
            "all_terms": own,
            "polite_terms": [example for example in own if example.term in polite],
            "coded_terms": [example for example in own if example.term not in polite],
            "terms_in_both_senses": in_both_senses(own),
        }
        bare = {name: [example.without_meanings() for example in group] for name, group in groups.items()}
        section.figures[language] = {"rows": len(own)} | {name: macro_f1(detector.scorer, bare[name]) for name in bare}
        section.note_mistakes(judge_examples(detector.scorer, bare["all_terms"]))
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"Macro-F1 with no meaning, in real {part} posts; model-labelled", columns))
    return section


def real_examples(detector: Detector, data: Path, part: Part) -> list[Example]:
    """But for matches by sound, which `classify` is never told of."""
    examples = stream_examples((span for post, span in public_spans(data) if post.part == part), detector.lexicon)
    return [example for example in examples if not example.candidate.typed_as]


def in_both_senses(examples: Sequence[Example]) -> list[Example]:
    """Terms whose rarer sense has a tenth of their uses or more."""
    uses: defaultdict[str, list[bool]] = defaultdict(list)
    for example in examples:
        uses[example.term].append(example.euphemistic)
    return [example for example in examples if 0.1 <= fmean(uses[example.term]) <= 0.9]
