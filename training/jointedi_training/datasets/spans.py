"""Labelled spans, and the examples that the stream would make of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jointedi_core.categories import LITERAL, parse_category
from jointedi_core.context import candidate_at
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import DEFAULT_ENCODING
from jointedi_core.inputs.spans import read_span
from jointedi_core.inputs.values import read_values
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_training.datasets.example import Example

UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class LabelledSpan:
    text: str
    start: int
    end: int
    # One of LABELS, or UNSURE.
    label: str
    # For a term that the lexicon lacks.
    meaning: str = ""

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


def parse_label(name: str) -> str:
    """A plain name for a group is no euphemism, so `identity` is `none`."""
    plain = name.strip().casefold()
    if plain in (LITERAL, "literal", "identity"):
        return LITERAL
    return UNSURE if plain in (UNSURE, "unclear") else parse_category(plain)


def read_labelled(path: Path, encoding: str = DEFAULT_ENCODING) -> list[LabelledSpan]:
    spans = []
    for record in read_values(path, encoding):
        try:
            span = read_span(record)
            if not isinstance(label := span.fields.get("label"), str) or not label.strip():
                raise ValueError("it has no `label`; give a category or `none`")
            spans.append(LabelledSpan(span.text, span.start, span.end, parse_label(label), span.meaning))
        except (ValueError, JointEDIError) as problem:
            raise JointEDIError(f"{path}, {record.place}: {problem}.") from None
    if not spans:
        raise JointEDIError(f"{path} has no rows; each needs text, start, end and label.")
    return spans


def stream_example(span: LabelledSpan, lexicon: Lexicon) -> Example | None:
    """Through the matcher, as in the stream. None where the stream would not ask about the span."""
    if span.label == UNSURE:
        return None
    if span.meaning:
        return Example(candidate_at(span.text, span.start, span.end, span.meaning), span.label)
    match = match_of(span, lexicon)
    return Example(match.candidate(span.text), span.label, match.entries[0].term) if match else None


def match_of(span: LabelledSpan, lexicon: Lexicon) -> Match | None:
    for match in lexicon.matcher.find(span.text):
        # "None" said of one word is not said of a phrase that holds it.
        same = span.start <= match.start and match.end <= span.end + 1
        if span.overlaps(match.start, match.end) and (same or span.label != LITERAL):
            return match
    return None


def stream_examples(spans: Iterable[LabelledSpan], lexicon: Lexicon) -> Iterator[Example]:
    return filter(None, (stream_example(span, lexicon) for span in spans))
