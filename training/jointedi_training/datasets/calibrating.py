"""The rows of the data folder that fit the calibrators. None is of the test part, and none is one of the old marks."""

from pathlib import Path

from jointedi_core.categories import LANGUAGES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.calibration import CalibrationRows
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.dev_posts import DevPost, labelled_ordinary_posts, read_dev_posts
from jointedi_training.datasets.sources import FREE_SOURCES, ORDINARY_SOURCES, public_posts
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.datasets.splits import stream_dev_spans, stream_train_spans, written_dev_spans


def calibration_rows(data: Path, lexicon: Lexicon) -> CalibrationRows:
    # The data's own files draw on the whole of the pools, our test part too.
    barred = {post.text for post in public_posts(data).values() if post.part == "test"}
    barred |= {span.text for span in stream_dev_spans(data)}
    public = [(post, span) for post, span in public_spans(data) if post.text not in barred]
    theirs = [span for span in stream_train_spans(data, [span for _, span in public]) if span.text not in barred]
    # Posts that may not train the model can still calibrate it.
    untrained = [span for post, span in public if post.part == "dev" or post.source not in FREE_SOURCES]
    untrained += (span for span in theirs if span.source not in FREE_SOURCES)
    written = [span for language in LANGUAGES for span in written_dev_spans(language)]
    return CalibrationRows(
        examples=list(stream_examples(untrained + written, lexicon)),
        ordinary=untrained_ordinary_posts(data),
        real=list(stream_examples([span for _, span in public] + theirs, lexicon)),
    )


def untrained_ordinary_posts(data: Path) -> list[DevPost]:
    tested = {post.text for post in public_posts(data).values() if post.part == "test"}
    not_free = [source for source in ORDINARY_SOURCES if source not in FREE_SOURCES]
    posts = (
        read_dev_posts(data) + labelled_ordinary_posts(data, "dev") + labelled_ordinary_posts(data, "train", not_free)
    )
    return [post for post in posts if post.text not in tested]
