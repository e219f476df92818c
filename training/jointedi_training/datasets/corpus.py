"""The project's own model-labelled data. corpus/README.md says what each file holds."""

import csv
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.context import candidate_at
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.scorer import Standard
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.jsonl import read_pool
from jointedi_training.datasets.spans import LabelledSpan, parse_label, stream_example

CORPUS = Path(__file__).parents[1] / "corpus"
_MARKED = re.compile(r"(.*)\[\[(.+)\]\](.*)")


def read_corpus(name: str) -> Iterator[dict[str, str]]:
    with (CORPUS / name).open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


@cache
def held_out_terms() -> frozenset[str]:
    """Never trained on, so that they show how a term added tomorrow will fare."""
    return frozenset(row["term"] for row in read_corpus("held-out-terms.tsv"))


def labelled_by_reference(name: str, texts: dict[str, str]) -> Iterator[tuple[str, LabelledSpan]]:
    """Labels on posts that are not ours to keep, each with its post's id."""
    for row in read_corpus(name):
        if text := texts.get(row["post_id"]):
            yield row["post_id"], LabelledSpan(text, int(row["start"]), int(row["end"]), parse_label(row["label"]))


def pool_spans(data: Path) -> list[LabelledSpan]:
    texts = {post_id: text for language in LANGUAGES for post_id, text in read_pool(data, language).items()}
    return [span for _, span in labelled_by_reference("pool-labels.tsv", texts)]


def _marked_span(row: dict[str, str]) -> LabelledSpan:
    before, term, after = _MARKED.findall(row["text"])[0]
    return LabelledSpan(before + term + after, len(before), len(before + term), row["label"])


def regression_spans() -> list[LabelledSpan]:
    """Never trained on."""
    return list(map(_marked_span, read_corpus("gate-regression.tsv")))


def written_examples(standard: Standard, language: Language, lexicon: Lexicon) -> Iterator[Example]:
    for row in read_corpus(f"written-{standard}-{language}.tsv"):
        span = _marked_span(row)
        if standard == "benchmark" or row["meaning"]:
            candidate = candidate_at(span.text, span.start, span.end, row["meaning"])
            yield Example(candidate, span.label, row["term"])
        elif example := stream_example(span, lexicon):
            yield example
