"""Which work is heavy. The stream and `serve` give such work a second lane, so that ordinary posts pass it."""

from collections.abc import Callable

from jointedi_core.pipeline import Pipeline
from jointedi_core.slices import SlicedScorer

# A record of the stream, or a request to `serve`, is heavy past either of these.
LIGHT_CHARACTERS, LIGHT_CANDIDATES = 2_000, 16


def taking_turns(pipeline: Pipeline, before_each: Callable[[], None] = lambda: None) -> Pipeline:
    """For the second lane: it holds the model no longer at a time than one light record could."""
    return pipeline.with_scorer(SlicedScorer(pipeline.detector.scorer, LIGHT_CANDIDATES, before_each))
