"""The paper's task, on BME."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from jointedi_core.categories import LITERAL, Language
from jointedi_core.scorer import Scorer
from jointedi_training.datasets.bme import read_bme
from jointedi_training.datasets.example import Example
from jointedi_training.evaluation.judged import (
    by_category,
    judge_examples,
    labels_of,
    metric_row,
    metric_table,
    six_metrics,
)
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section

# Joint F1 and detection F1 on the test split, from Hu et al.
PAPER = {
    "JointEDI": {"en": (93.11, 93.80), "zh": (88.81, 92.97)},
    "no auxiliary tasks": {"en": (85.71, 86.47), "zh": (87.14, 89.44)},
    "GPT-4": {"en": (73.17, 90.24), "zh": (53.66, 82.93)},
    "linguists": {"en": (92.75, 95.44), "zh": (94.33, 96.64)},
}


def benchmark_section(scorer: Scorer, data: Path, languages: Sequence[Language], split: str) -> Section:
    section = Section("bme", {"split": split})
    for language in languages:
        train, rows = read_bme(data, language, "train"), read_bme(data, language, split)
        examples, learned = [row.example for row in rows], [row.example for row in train]
        judged = judge_examples(scorer, examples)
        truth, said = labels_of(judged)
        seen = {row.sentence for row in train}
        unseen = [answer for row, answer in zip(rows, judged, strict=True) if row.sentence not in seen]
        systems = {
            "this model": six_metrics(truth, said),
            **({"unseen sentences": six_metrics(*labels_of(unseen))} if unseen else {}),
            "commonest label": six_metrics(truth, _commonest(learned, examples)),
            "flag every match": six_metrics(truth, _commonest([e for e in learned if e.euphemistic], examples)),
        }
        paper = {name: figures[language] for name, figures in PAPER.items()} if split == "test" else {}
        title = f"BME {split}, {LANGUAGE_NAMES[language]}"
        table = [metric_row(name, metrics) for name, metrics in systems.items()]
        table += (
            [f"paper: {name}", "", "", f"{f1:.2f}", "", "", f"{f1d:.2f}", ""] for name, (f1, f1d) in paper.items()
        )
        categories, category_table = by_category(f"{title}, by category", judged)
        ours = systems.pop("this model")
        others = {name.replace(" ", "_"): metrics for name, metrics in systems.items()}
        section.figures[language] = ours | others | {"categories": categories, "paper": paper}
        section.tables += [metric_table(title, table), category_table]
        section.plotted[title] = judged
        section.note_mistakes(judged)
    return section


def _commonest(train: Sequence[Example], examples: Sequence[Example]) -> list[str]:
    """Each term's commonest label in `train`; for a term that is not there, the commonest category."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in train:
        counts[example.candidate.term.lower()][example.label] += 1
    overall = Counter(example.label for example in train if example.label != LITERAL)
    return [(counts.get(example.candidate.term.lower()) or overall).most_common(1)[0][0] for example in examples]
