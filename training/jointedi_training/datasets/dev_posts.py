"""Random ordinary posts, with every match labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jointedi_core.categories import LITERAL, Language
from jointedi_training.datasets.corpus import labelled_by_reference, public_spans
from jointedi_training.datasets.example import UNSURE
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.sources import ORDINARY_SOURCES, Part, public_posts
from jointedi_training.datasets.spans import LabelledSpan, parse_label


@dataclass
class DevPost:
    text: str
    language: Language
    # The data's own, on BME's terms; and ours, on the lexicon's others.
    marks: list[LabelledSpan]
    added: list[LabelledSpan] = field(default_factory=list)

    def labels_at(self, start: int, end: int) -> set[str]:
        """Our labels speak only where the data's are silent."""
        theirs, ours = ({m.label for m in marks if m.overlaps(start, end)} for marks in (self.marks, self.added))
        return theirs or ours

    def is_false_flag(self, start: int, end: int, severity: str) -> bool:
        """Where nothing is labelled it is false too. A plain name always has its sense, so there the intent counts."""
        if severity != "plain":
            return self.labels_at(start, end) <= {LITERAL}
        own = [span for span in self.added if span.overlaps(start, end)]
        return all(span.label != UNSURE and span.stances <= {"self", "mention"} for span in own)


def read_dev_posts(data: Path) -> list[DevPost]:
    posts = {}
    for row in read_jsonl(data, "stream/dev-posts.jsonl"):
        marks = [LabelledSpan(row["text"], m["start"], m["end"], parse_label(m["label"])) for m in row["marks"]]
        posts[row["id"]] = DevPost(row["text"], row["lang"], marks)
    for post_id, span in labelled_by_reference("dev-posts-labels.tsv", {key: p.text for key, p in posts.items()}):
        posts[post_id].added.append(span)
    return list(posts.values())


def labelled_ordinary_posts(data: Path, part: Part, sources: Sequence[str] = ORDINARY_SOURCES) -> list[DevPost]:
    """That part of the pools' ordinary posts."""
    posts = {
        post.id: DevPost(post.text, post.language, [])
        for post in public_posts(data).values()
        if post.part == part and post.source in sources
    }
    for post, span in public_spans(data):
        if post.id in posts:
            posts[post.id].added.append(span)
    return list(posts.values())
