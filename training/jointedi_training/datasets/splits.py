"""Which examples train the compact model, which tune it, and which it never sees."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jointedi_core.categories import LANGUAGES, LITERAL, Language
from jointedi_core.context import candidate_at
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.manifest import DataCredit
from jointedi_core.scorer import Candidate
from jointedi_training.datasets.bme import bme_credit, bme_examples
from jointedi_training.datasets.corpus import held_out_terms, pool_spans, written_examples
from jointedi_training.datasets.dev_posts import read_dev_posts
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.jsonl import data_file
from jointedi_training.datasets.spans import (
    UNSURE,
    LabelledSpan,
    read_labelled,
    stream_example,
    stream_examples,
)

_ONE_IN_DEV = 10
_POOL_LICENCES = "Apache-2.0, MIT, Twitter's terms, or none stated, by source"


@dataclass
class OrdinaryPosts:
    """Random posts, on which false flags can be counted."""

    count: int = 0
    # Their matches that are no euphemism.
    everyday: list[Candidate] = field(default_factory=list)


@dataclass
class Splits:
    bme: list[Example] = field(default_factory=list)
    written_like_bme: list[Example] = field(default_factory=list)
    real: list[Example] = field(default_factory=list)
    written: list[Example] = field(default_factory=list)
    # Words of real posts, in their everyday sense, that the lexicon does not hold.
    everyday: list[Example] = field(default_factory=list)
    own: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    held_out: list[Example] = field(default_factory=list)
    ordinary: dict[Language, OrdinaryPosts] = field(default_factory=dict)

    def credits(self) -> list[DataCredit]:
        written, real = len(self.written + self.written_like_bme), len(self.real + self.everyday)
        credits = [
            bme_credit(len(self.bme)),
            DataCredit(name="public posts", rows=real, labelled_by="a model", licence=_POOL_LICENCES),
            DataCredit(name="written sentences", rows=written, labelled_by="a model", licence="JointEDI's own"),
            DataCredit(name="--labels", rows=len(self.own), labelled_by="not stated", licence="not stated"),
        ]
        return [credit for credit in credits if credit.rows]


def gather(data: Path | None, lexicon: Lexicon, own: Sequence[LabelledSpan] = ()) -> Splits:
    """Without `data`, only the written sentences and `own`."""
    splits = Splits()

    def place(example: Example, train: list[Example], *, dev_key: str = "") -> None:
        if example.term in held_out_terms() and train is not splits.own:
            splits.held_out.append(example)
        elif dev_key and zlib.crc32(dev_key.encode()) % _ONE_IN_DEV == 0:
            splits.dev.append(example)
        else:
            train.append(example)

    for language in LANGUAGES:
        splits.written_like_bme += written_examples("benchmark", language, lexicon)
        for example in written_examples("stream", language, lexicon):
            # Where there are real posts, they tune the thresholds alone.
            place(example, splits.written, dev_key="" if data else example.candidate.before)
    for span in own:
        if span.label != UNSURE:
            unlisted = Example(candidate_at(span.text, span.start, span.end), span.label)
            place(stream_example(span, lexicon) or unlisted, splits.own, dev_key=span.text)
    if data is None:
        return splits

    splits.bme = bme_examples(data, LANGUAGES, "train")
    for span in read_labelled(data_file(data, "stream/train.jsonl")):
        if found := stream_example(span, lexicon):
            place(found, splits.real)
        elif span.label == LITERAL:
            splits.everyday.append(Example(candidate_at(span.text, span.start, span.end), LITERAL))
    for span in pool_spans(data):
        if found := stream_example(span, lexicon):
            place(found, splits.real, dev_key=span.text)
    splits.dev += bme_examples(data, LANGUAGES, "dev")
    splits.dev += stream_examples(stream_dev_spans(data), lexicon)
    for post in read_dev_posts(data):
        ordinary = splits.ordinary.setdefault(post.language, OrdinaryPosts())
        ordinary.count += 1
        matches = lexicon.matcher.find(post.text)
        ordinary.everyday += (m.candidate(post.text) for m in matches if post.labels_at(m.start, m.end) <= {LITERAL})
    return splits


def stream_dev_spans(data: Path) -> list[LabelledSpan]:
    marks = [mark for post in read_dev_posts(data) for mark in post.marks]
    return marks + read_labelled(data_file(data, "stream/dev-mixed.jsonl"))
