"""Which examples train the compact model, and which only show how training goes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.manifest import DataCredit
from jointedi_training.datasets.corpus import CORRECTIONS, marked_spans, public_spans, written_spans
from jointedi_training.datasets.dev_posts import read_dev_posts
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.jsonl import data_file, read_jsonl
from jointedi_training.datasets.overlap import NearCopies
from jointedi_training.datasets.risk import (
    public_sentences,
    sentence_example,
    term_examples,
    with_known_safety,
    written_sentences,
)
from jointedi_training.datasets.sources import FREE_SOURCES, OWN, SUPPORT_FORUM, PublicPost, part_of, public_posts
from jointedi_training.datasets.spans import (
    LabelledSpan,
    example_of,
    parse_label,
    read_labelled,
    stream_example,
    stream_examples,
)
from jointedi_training.datasets.unseen import public_measuring_texts, written_measuring_texts

_Filter = Callable[[Iterable[LabelledSpan]], Iterator[LabelledSpan]]


@dataclass
class Splits:
    """All but `dev` train."""

    real: list[Example] = field(default_factory=list)
    written: list[Example] = field(default_factory=list)
    own: list[Example] = field(default_factory=list)
    # Sentences with a label of risk, and the terms in them.
    risk: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    # Posts with no labelled term. Their words stand for everyday uses of tomorrow's terms, and some teach harm.
    unlabelled: list[PublicPost] = field(default_factory=list)

    def of_language(self, language: Language) -> "Splits":
        real, written, own, risk, dev = (
            [example for example in examples if example.candidate.language == language]
            for examples in (self.real, self.written, self.own, self.risk, self.dev)
        )
        return Splits(real, written, own, risk, dev, [post for post in self.unlabelled if post.language == language])

    def credits(self) -> list[DataCredit]:
        kinds = (self.real, self.written, self.own, self.risk, self.unlabelled)
        rows = Counter(row.source for rows in kinds for row in rows)
        return [DataCredit(rows=rows[key], **source._asdict()) for key, source in FREE_SOURCES.items() if rows[key]]

    def categories_of_meanings(self, lexicon: Lexicon) -> dict[str, str]:
        coded = (e for e in self.real + self.written + self.own if e.euphemistic and e.candidate.meanings)
        labelled = {example.candidate.meanings[example.sense]: example.label for example in coded}
        return labelled | {entry.meaning: entry.category for entry in lexicon.entries}


def gather(data: Path | None, lexicon: Lexicon, own: Sequence[LabelledSpan] = ()) -> Splits:
    """All but the corrections. Without `data`, only the written sentences and `own`."""
    teachable = _teachable(data)
    splits = _written_and_risk(data, lexicon, teachable)
    for span in own:
        if span.label != UNSURE:
            example = replace(stream_example(span, lexicon) or example_of(span), source=OWN)
            (splits.dev if part_of(span.text) == "dev" else splits.own).append(example)
    if data is None:
        splits.dev += stream_examples((span for each in LANGUAGES for span in written_dev_spans(each)), lexicon)
        return splits

    public = public_spans(data)
    ours = [span for post, span in public if post.part == "train"]
    splits.real += stream_examples(teachable(ours), lexicon)
    # One that the lexicon does not match is still a question for `classify`.
    splits.real += (stream_example(s, lexicon) or example_of(s) for s in teachable(stream_train_spans(data, ours)))
    labelled = {post.id for post, _ in (*public, *public_sentences(data))}
    splits.unlabelled += (
        post
        for post in public_posts(data).values()
        if post.part == "train" and post.source != SUPPORT_FORUM and post.text.strip() and post.id not in labelled
        if any(teachable([LabelledSpan(post.text, 0, 0, UNSURE, source=post.source)]))
    )
    splits.dev += stream_examples((span for post, span in public if post.part == "dev"), lexicon)
    return splits


def with_corrections(splits: Splits, data: Path | None, lexicon: Lexicon, folder: str = CORRECTIONS) -> Splits:
    """Adds that folder's rows. They are trusted over any teacher, and so is every label of risk."""
    more = _written_and_risk(data, lexicon, _teachable(data), folder)
    written, risk = ([replace(e, trusted=True) for e in rows] for rows in (more.written, splits.risk + more.risk))
    return replace(splits, written=splits.written + written, risk=risk)


def _teachable(data: Path | None) -> _Filter:
    """Keeps what a company may use, unless it nearly repeats a text that measures the model."""
    measuring = NearCopies(chain(written_measuring_texts(), public_measuring_texts(data) if data else ()))

    def teachable(spans: Iterable[LabelledSpan]) -> Iterator[LabelledSpan]:
        allowed = (span for span in spans if span.source in FREE_SOURCES and span.text not in measuring)
        # In the support forum, even a word in its everyday sense may stand in a statement of risk.
        return (span if span.source == SUPPORT_FORUM else with_known_safety(span) for span in allowed)

    return teachable


def _written_and_risk(data: Path | None, lexicon: Lexicon, teachable: _Filter, folder: str = "") -> Splits:
    splits, sentences = Splits(), list[LabelledSpan]()
    for language in LANGUAGES:
        set_aside = {span.text for span in written_dev_spans(language, folder)}
        written = (span for span in written_spans(language, folder) if span.text not in set_aside)
        splits.written += stream_examples(teachable(written), lexicon)
        sentences += (span for span in written_sentences(language, folder) if part_of(span.text) != "dev")
    if data:
        sentences += (span for post, span in public_sentences(data, folder) if post.part == "train")
    for sentence in teachable(sentences):
        splits.risk += (sentence_example(sentence), *term_examples(sentence, lexicon))
    return splits


def written_dev_spans(language: Language, folder: str = "") -> list[LabelledSpan]:
    """A tenth, but none of the main file: the encoders that `make model` starts from have learnt all of that."""
    learnt = {span.text for span in marked_spans(f"written-{language}.tsv")}
    return [span for span in written_spans(language, folder) if span.text not in learnt and part_of(span.text) == "dev"]


def stream_dev_spans(data: Path) -> list[LabelledSpan]:
    marks = [mark for post in read_dev_posts(data) for mark in post.marks]
    return marks + read_labelled(data_file(data, "stream/dev-mixed.jsonl"))


def stream_train_spans(data: Path, ours: Sequence[LabelledSpan]) -> list[LabelledSpan]:
    """The data's own labels, but for spans that we have labelled too, since ours give the intent."""
    known = {(span.text, span.start) for span in ours}
    return [
        LabelledSpan(row["text"], row["start"], row["end"], parse_label(row["label"]), source=row["source"])
        for row in read_jsonl(data, "stream/train.jsonl")
        if (row["text"], row["start"]) not in known
    ]
