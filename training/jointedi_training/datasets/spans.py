"""Labelled spans, and the examples that the stream would make of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jointedi_core.categories import HATE_CATEGORIES, LITERAL, parse_category
from jointedi_core.context import Question
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import DEFAULT_ENCODING
from jointedi_core.inputs.spans import read_span
from jointedi_core.inputs.values import read_values
from jointedi_core.intents import INTENTS, STANCES, intent_of
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import Match
from jointedi_training.datasets.example import UNSURE, Example

# One slur may be aimed at a race in one post and at a country in the next, and is the same entry in both.
_HATE = set(HATE_CATEGORIES)


@dataclass(frozen=True, slots=True)
class LabelledSpan:
    text: str
    start: int
    end: int
    # A category, LITERAL or UNSURE.
    label: str
    # For a term that the lexicon lacks.
    meaning: str = ""
    stances: frozenset[str] = frozenset()
    harmful: bool | None = None
    source: str = ""

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


def parse_label(name: str) -> str:
    """A plain name for a group is no euphemism, so `identity` is `none`."""
    plain = name.strip().casefold()
    if plain in (LITERAL, "literal", "identity"):
        return LITERAL
    return UNSURE if plain in (UNSURE, "unclear") else parse_category(plain)


def stances_of(intent: str) -> frozenset[str]:
    """What a team's label of intent leaves open: it does not say whether a person is at risk."""
    plain = intent.strip().casefold()
    if plain and plain not in INTENTS:
        raise ValueError(f"its `intent` must be one of: {', '.join(INTENTS)}")
    return frozenset(stance for stance in STANCES if intent_of(stance) == plain)


def read_labelled(path: Path, encoding: str = DEFAULT_ENCODING) -> list[LabelledSpan]:
    spans = []
    for record in read_values(path, encoding):
        try:
            span = read_span(record)
            if not isinstance(label := span.fields.get("label"), str) or not label.strip():
                raise ValueError("it has no `label`; give a category or `none`")
            stances = stances_of(str(span.fields.get("intent") or ""))
            spans.append(LabelledSpan(span.text, span.start, span.end, parse_label(label), span.meaning, stances))
        except (ValueError, JointEDIError) as problem:
            raise JointEDIError(f"{path}, {record.place}: {problem}.") from None
    if not spans:
        raise JointEDIError(f"{path} has no rows; each needs text, start, end and label.")
    return spans


def stream_example(span: LabelledSpan, lexicon: Lexicon) -> Example | None:
    """Through the matcher, as in the stream. None where the stream would not ask about the span in that sense."""
    if span.label == UNSURE:
        return None
    if span.meaning:
        return example_of(span)
    if not (match := match_of(span, lexicon)):
        return None
    fitting = [index for index, entry in enumerate(match.entries) if _fits(span.label, entry.category)]
    if not fitting:
        return None
    return example_of(span, match, max(fitting, key=lambda index: match.entries[index].category == span.label))


def question_about(span: LabelledSpan, match: Match | None = None) -> Question:
    if match:
        return match.question(span.text)
    return Question(span.text, span.start, span.end, (span.meaning,) if span.meaning else ())


def example_of(span: LabelledSpan, match: Match | None = None, sense: int = 0) -> Example:
    question = question_about(span, match)
    sentence, window = question.in_sentence(), question.in_window()
    plain = match is not None and match.entries[sense].severity == "plain"
    wider = None if window == sentence else window
    return Example(sentence, span.label, sense, span.stances, span.harmful, span.source, plain, window=wider)


def _fits(label: str, category: str) -> bool:
    return label in (LITERAL, category) or {label, category} <= _HATE


def match_of(span: LabelledSpan, lexicon: Lexicon) -> Match | None:
    for match in lexicon.matcher.find(span.text):
        # "None" said of one word is not said of a phrase that holds it.
        same = span.start <= match.start and match.end <= span.end + 1
        if span.overlaps(match.start, match.end) and (same or span.label != LITERAL):
            return match
    return None


def stream_examples(spans: Iterable[LabelledSpan], lexicon: Lexicon) -> Iterator[Example]:
    return filter(None, (stream_example(span, lexicon) for span in spans))
