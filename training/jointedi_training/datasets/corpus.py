"""The project's own model-labelled data. corpus/README.md says what each file holds."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jointedi_core.categories import Language
from jointedi_core.intents import AT_RISK, RISKS
from jointedi_training.datasets.sources import CORPUS, WRITTEN, PublicPost, public_posts
from jointedi_training.datasets.spans import LabelledSpan, parse_label

TRAINING_LABELS = "pool-labels.tsv"
# A folder of rows against kinds of fault that the teachers share. In `make model`, only the student learns them.
CORRECTIONS = "corrections/"
# A folder of rows against the student's own faults, which it learns last.
FINISHING = "finishing/"
_MARKED = re.compile(r"(.*?)\[\[(.+?)\]\](.*)")


def read_corpus(name: str) -> Iterator[dict[str, str]]:
    with (CORPUS / name).open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def corpus_lines(name: str) -> list[str]:
    return (CORPUS / name).read_text(encoding="utf-8").splitlines()


def labelled_by_reference(name: str, texts: dict[str, str]) -> Iterator[tuple[str, LabelledSpan]]:
    """Labels on posts that are not ours to keep, each with its post's id."""
    for row in read_corpus(name):
        if text := texts.get(row["post_id"]):
            start, end = int(row["start"]), int(row["end"])
            yield row["post_id"], LabelledSpan(text, start, end, parse_label(row["label"]), stances=stances_in(row))


def public_spans(data: Path) -> list[tuple[PublicPost, LabelledSpan]]:
    posts = public_posts(data)
    texts = {post.id: post.text for post in posts.values()}
    labelled = (
        each for name in (TRAINING_LABELS, "measuring-labels.tsv") for each in labelled_by_reference(name, texts)
    )
    return [(posts[key], replace(span, harmful=posts[key].harmful, source=posts[key].source)) for key, span in labelled]


def marked_spans(name: str) -> list[LabelledSpan]:
    """Of a file whose sentences have their term in `[[ ]]`."""
    spans = []
    for row in read_corpus(name):
        before, term, after = _MARKED.findall(row["text"])[0]
        text, start, end = before + term + after, len(before), len(before + term)
        spans.append(
            LabelledSpan(text, start, end, row["label"], row.get("meaning", ""), stances_in(row), None, WRITTEN)
        )
    return spans


def written_spans(language: Language, folder: str = "") -> list[LabelledSpan]:
    names = sorted(path.name for path in CORPUS.glob(f"{folder}written-{language}*.tsv"))
    return [span for name in names for span in marked_spans(folder + name)]


def stances_in(row: dict[str, str]) -> frozenset[str]:
    """`at_risk` leaves the kind of risk open."""
    intent = row.get("intent", "")
    return frozenset(RISKS.keys() - {"reporting_danger"} if intent == AT_RISK else intent.split())
