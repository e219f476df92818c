"""The rows of the data folder that fit the calibrators. None is of the test part, or a mark that tests recall."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from jointedi_core.categories import LANGUAGES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.calibration import CalibrationRows
from jointedi_training.datasets.corpus import CORRECTIONS, marked_spans, public_spans, read_corpus
from jointedi_training.datasets.dev_posts import DevPost, labelled_ordinary_posts, read_dev_posts
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.homophones import Homophones
from jointedi_training.datasets.jsonl import half_of, read_jsonl
from jointedi_training.datasets.sources import FREE_SOURCES, ORDINARY_SOURCES, public_posts
from jointedi_training.datasets.spans import LabelledSpan, stream_examples
from jointedi_training.datasets.splits import stream_dev_spans, stream_train_spans, written_dev_spans

# The data holds hardly a term in disguise, where a platform with a filter holds many. This is a guess at how many.
_ONE_IN_DISGUISED = 6
_CHECKS = "checks"
_ORDINARY_WEIGHT, _OTHER_WEIGHT, _CHECKED_WEIGHT = 2, 0.25, 0.5
_ADVERTISED = ("fraud", "gambling", "contact")


def calibration_rows(data: Path, lexicon: Lexicon) -> CalibrationRows:
    # The data's own files draw on the whole of the pools, our test part too.
    barred = {post.text for post in public_posts(data).values() if post.part == "test"}
    barred |= {span.text for span in stream_dev_spans(data)}
    public = [(post, span) for post, span in public_spans(data) if post.text not in barred]
    theirs = [span for span in stream_train_spans(data, [span for _, span in public]) if span.text not in barred]
    # Posts that may not train the model can still calibrate it.
    untrained = [span for post, span in public if post.part == "dev" or post.source not in FREE_SOURCES]
    untrained += (span for span in theirs if span.source not in FREE_SOURCES)
    examples = list(stream_examples([*untrained, *_written(), *_checked(data, lexicon)], lexicon))
    return CalibrationRows(
        examples=examples + _disguised(examples, lexicon),
        ordinary=untrained_ordinary_posts(data),
        real=list(stream_examples([span for _, span in public] + theirs, lexicon)),
        weight_of=_weight_of,
    )


def _weight_of(example: Example) -> float:
    """A platform's everyday uses are mostly in ordinary posts, though most of ours are in rough or written ones."""
    if example.euphemistic:
        return _CHECKED_WEIGHT if example.source == _CHECKS else 1
    return _ORDINARY_WEIGHT if example.source in ORDINARY_SOURCES else _OTHER_WEIGHT


def untrained_ordinary_posts(data: Path) -> list[DevPost]:
    tested = {post.text for post in public_posts(data).values() if post.part == "test"}
    not_free = [source for source in ORDINARY_SOURCES if source not in FREE_SOURCES]
    posts = (
        read_dev_posts(data) + labelled_ordinary_posts(data, "dev") + labelled_ordinary_posts(data, "train", not_free)
    )
    return [post for post in posts if post.text not in tested]


def _written() -> Iterator[LabelledSpan]:
    """They stand for rare terms and a team's own, of which real posts hold too few."""
    for folder in ("", CORRECTIONS):
        yield from (span for language in LANGUAGES for span in written_dev_spans(language, folder))
    rows = zip(read_corpus("eval-new-terms.tsv"), marked_spans("eval-new-terms.tsv"), strict=True)
    yield from (span for row, span in rows if row["part"] == "dev")


def _checked(data: Path, lexicon: Lexicon) -> Iterator[LabelledSpan]:
    """The dev halves of the sets that people labelled. In an advert, a term of the black market is taken as coded."""
    for name in ("drug-talk", "hate-slang-zh", "black-market-zh"):
        for row in half_of(list(read_jsonl(data, f"checks/{name}.jsonl")), "dev"):
            for match in lexicon.matcher.find(row["text"]):
                span = LabelledSpan(row["text"], match.start, match.end, match.entries[0].category, source=_CHECKS)
                is_marked = any(span.overlaps(*slang) for slang in row.get("slang", ()))
                if is_marked or ("slang" not in row and span.label in _ADVERTISED and not match.by_sound):
                    yield span


def _disguised(examples: Sequence[Example], lexicon: Lexicon) -> list[Example]:
    """Real uses of slurs, as if they had been matched by sound."""
    slurs = {entry.term for entry in lexicon.entries if entry.is_slur and entry.language == "zh"}
    used = [example for example in examples if example.euphemistic and example.term in slurs]
    homophones, rng = Homophones(example.candidate.after for example in examples), random.Random(0)
    return [each.changed(typed_as=homophones.cloaked(each.candidate.term, rng)) for each in used[::_ONE_IN_DISGUISED]]
