"""How much coded speech the whole detector catches, whatever the lexicon holds."""

from pathlib import Path
from typing import Any

from jointedi_core.categories import LITERAL
from jointedi_core.detector import Detector
from jointedi_training.datasets.corpus import labelled_by_reference
from jointedi_training.datasets.jsonl import half_of, read_jsonl
from jointedi_training.datasets.sources import Part, public_posts
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.section import Section, Table
from jointedi_training.evaluation.stream import caught, flags_by_text


def checks_section(detector: Detector, data: Path, part: Part) -> Section:
    def rows_of(name: str) -> list[dict[str, Any]]:
        return half_of(list(read_jsonl(data, f"checks/{name}.jsonl")), part)

    def slang(name: str) -> list[bool]:
        return caught(
            detector,
            [LabelledSpan(row["text"], start, end, "") for row in rows_of(name) for start, end in row["slang"]],
        )

    adverts = flags_by_text(detector, [row["text"] for row in rows_of("black-market-zh")])
    found = {
        "drug_slang": ("drug slang, spans", "people", slang("drug-talk")),
        "black_market": ("Chinese black-market adverts, posts", "people", list(map(bool, adverts))),
        "hate_slang_zh": ("Chinese hate slang, spans", "people", slang("hate-slang-zh")),
    }
    if part == "test":
        texts = {post.id: post.text for post in public_posts(data).values()}
        hate = [span for _, span in labelled_by_reference("eval-hate-zh.tsv", texts) if span.label != LITERAL]
        found["hate_in_pool_zh"] = ("hate slang in rough Chinese posts, spans", "a model", caught(detector, hate))
    figures = {key: {"rows": len(hits), "recall": sum(hits) / max(1, len(hits))} for key, (*_, hits) in found.items()}
    rows = [[name, by, str(len(hits)), f"{figures[key]['recall']:.3f}"] for key, (name, by, hits) in found.items()]
    return Section(
        "checks", figures, [Table(f"Recall on real posts, {part} half", ["", "labelled by", "rows", "recall"], rows)]
    )
