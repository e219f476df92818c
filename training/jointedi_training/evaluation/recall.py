"""How much coded speech the whole detector catches, whatever the lexicon holds."""

from pathlib import Path
from typing import NamedTuple

from jointedi_core.categories import LITERAL, Language
from jointedi_core.detector import Detector
from jointedi_training.datasets.corpus import labelled_by_reference
from jointedi_training.datasets.sources import Part, public_posts
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.halves import read_half
from jointedi_training.evaluation.metrics import share
from jointedi_training.evaluation.section import Section, Table
from jointedi_training.evaluation.stream import caught


class Check(NamedTuple):
    """Spans that a flag should overlap."""

    title: str
    labelled_by: str
    language: Language
    spans: list[LabelledSpan]


def checks(data: Path, part: Part) -> dict[str, Check]:
    def slang(name: str) -> list[LabelledSpan]:
        rows = read_half(data, f"checks/{name}", part)
        return [LabelledSpan(row["text"], start, end, "") for row in rows for start, end in row["slang"]]

    adverts = [row["text"] for row in read_half(data, "checks/black-market-zh", part)]
    whole_adverts = [LabelledSpan(text, 0, len(text), "") for text in adverts]
    found = {
        "drug_slang": Check("drug slang, spans", "people, and sorted by a model", "en", slang("drug-talk")),
        "black_market": Check("Chinese black-market adverts, posts", "people", "zh", whole_adverts),
        "hate_slang_zh": Check("Chinese hate slang, spans", "people, by a word list", "zh", slang("hate-slang-zh")),
    }
    if part == "test":
        texts = {post.id: post.text for post in public_posts(data).values()}
        hate = [span for _, span in labelled_by_reference("eval-hate-zh.tsv", texts) if span.label != LITERAL]
        found["hate_in_pool_zh"] = Check("hate slang in rough Chinese posts, spans", "a model", "zh", hate)
    return found


def checks_section(detector: Detector, data: Path, part: Part) -> Section:
    section, rows = Section("checks"), []
    for name, check in checks(data, part).items():
        recall = share(caught(detector, check.spans))
        section.figures[name] = {"rows": len(check.spans), "recall": recall}
        rows.append([check.title, check.labelled_by, str(len(check.spans)), f"{recall:.3f}"])
    section.tables.append(Table(f"Recall on real posts, {part} half", ["", "labelled by", "rows", "recall"], rows))
    return section
