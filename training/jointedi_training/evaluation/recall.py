"""How much coded speech the whole detector catches, whatever the lexicon holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jointedi_core.categories import LITERAL
from jointedi_core.detector import Detector
from jointedi_training.datasets.corpus import labelled_by_reference
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.sources import public_posts
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.section import Section, Table
from jointedi_training.evaluation.stream import caught, flags_by_text


def checks_section(detector: Detector, data: Path) -> Section:
    forum = list(read_jsonl(data, "checks/drug-talk.jsonl"))
    adverts = [row["text"] for row in read_jsonl(data, "checks/black-market-zh.jsonl")]
    texts = {post.id: post.text for post in public_posts(data).values()}
    hate = [span for _, span in labelled_by_reference("eval-hate-zh.tsv", texts) if span.label != LITERAL]

    def slang(rows: Sequence[dict[str, Any]]) -> list[bool]:
        return caught(
            detector, [LabelledSpan(row["text"], start, end, "") for row in rows for start, end in row["slang"]]
        )

    def posts(some: Sequence[str]) -> list[bool]:
        return list(map(bool, flags_by_text(detector, some)))

    # The first, third, fifth and so on were read for terms, so the others say more of posts that no one has seen.
    found = {
        "drug_slang": ("drug slang, spans", "people", slang(forum)),
        "drug_slang_unread": ("  in the half not read for terms", "people", slang(forum[1::2])),
        "black_market": ("Chinese black-market adverts, posts", "people", posts(adverts)),
        "black_market_unread": ("  in the half not read for terms", "people", posts(adverts[1::2])),
        "hate_slang_zh": ("Chinese hate slang, spans", "a model", caught(detector, hate)),
    }
    figures = {key: {"rows": len(hits), "recall": sum(hits) / max(1, len(hits))} for key, (*_, hits) in found.items()}
    rows = [[name, by, str(len(hits)), f"{figures[key]['recall']:.3f}"] for key, (name, by, hits) in found.items()]
    return Section("checks", figures, [Table("Recall on real posts", ["", "labelled by", "rows", "recall"], rows)])
