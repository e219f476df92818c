"""Every text that measures a model. Nothing near one of them may train it."""

import re
from collections.abc import Iterator
from pathlib import Path

from jointedi_training.datasets.corpus import CORPUS, corpus_lines, marked_spans, read_corpus
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.sources import public_posts

_MARKED_FILES = ("gate-regression.tsv", "gate-intent.tsv", "eval-new-terms.tsv", "eval-reclaimed.tsv")
BEHAVIOUR_FILE = "eval-behaviour.jsonl"
_SENTENCE = re.compile(r"[^.!?。！？\n]{4,}")
_DATA_FILES = (
    "checks/drug-talk.jsonl",
    "checks/black-market-zh.jsonl",
    "checks/hate-slang-zh.jsonl",
    "checks/suicide-risk-zh.jsonl",
    "checks/dialect-en.jsonl",
    "stream/dev-posts.jsonl",
    "stream/dev-mixed.jsonl",
    "identity-en.jsonl",
)


def written_measuring_texts() -> Iterator[str]:
    yield from (span.text for name in _MARKED_FILES for span in marked_spans(name))
    yield from (row["text"].replace("[[", "").replace("]]", "") for row in read_corpus("eval-cases.tsv"))
    yield from corpus_lines("gate-identity.txt") + corpus_lines("identity-zh.txt")
    # A case may be a short statement among other sentences.
    cases = [row["text"] for row in read_jsonl(CORPUS, BEHAVIOUR_FILE)]
    yield from (piece for text in cases for piece in (text, *_SENTENCE.findall(text)))


def public_measuring_texts(data: Path) -> Iterator[str]:
    yield from (row["text"] for name in _DATA_FILES for row in read_jsonl(data, name))
    yield from (row["plain"] for row in read_jsonl(data, "cloaked-zh.jsonl"))
    yield from (post.text for post in public_posts(data).values() if post.part != "train")
