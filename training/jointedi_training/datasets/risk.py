"""Sentences that do or do not show a person at risk, and the examples that they give."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jointedi_core.categories import LITERAL, Language
from jointedi_core.context import Question
from jointedi_core.intents import INTENTS, RISK_AREAS, RISKS
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.datasets.corpus import read_corpus, stances_in
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.sources import CORPUS, WRITTEN, PublicPost, public_posts
from jointedi_training.datasets.spans import LabelledSpan, example_of

NO_RISK = frozenset(INTENTS)
# What a sentence is, if it has a word of self-harm and shows no one at risk.
_DENIAL_OR_TALK = frozenset({"self", "mention"})


def is_risk(stances: frozenset[str]) -> bool:
    return bool(stances) and stances <= RISKS.keys()


def written_sentences(language: Language, folder: str = "") -> list[LabelledSpan]:
    return [
        LabelledSpan(row["text"], 0, len(row["text"]), UNSURE, stances=stances_in(row) or NO_RISK, source=WRITTEN)
        for row in read_corpus(f"{folder}risk-{language}.tsv")
    ]


def public_sentences(data: Path, folder: str = "") -> Iterator[tuple[PublicPost, LabelledSpan]]:
    posts = public_posts(data)
    name = f"{folder}risk-labels.tsv"
    for row in read_corpus(name) if (CORPUS / name).exists() else ():
        if post := posts.get(row["post_id"]):
            start, end, stances = int(row["start"]), int(row["end"]), stances_in(row) or NO_RISK
            yield post, LabelledSpan(post.text, start, end, UNSURE, stances=stances, source=post.source)


def sentence_example(span: LabelledSpan) -> Example:
    candidate = Question(span.text, span.start, span.end, asks_risk=True).in_sentence()
    return Example(candidate, UNSURE, stances=span.stances, source=span.source)


def as_sentence(example: Example) -> Example | None:
    """What the label of a term says of the sentence round it, if it says anything."""
    if not example.stances or not (is_risk(example.stances) or example.stances <= NO_RISK):
        return None
    text = "".join((example.candidate.before, example.candidate.term, example.candidate.after))
    stances = example.stances if is_risk(example.stances) else NO_RISK
    return sentence_example(LabelledSpan(text, 0, len(text), UNSURE, stances=stances, source=example.source))


def term_examples(sentence: LabelledSpan, lexicon: Lexicon) -> Iterator[Example]:
    """What the label of a sentence says of the terms in it: always their stance, and sometimes their sense."""
    text = sentence.text[sentence.start : sentence.end]
    for match in lexicon.matcher.find(text):
        senses = [place for place, entry in enumerate(match.entries) if entry.area in RISK_AREAS]
        span = replace(sentence, text=text, start=match.start, end=match.end)
        if senses and is_risk(sentence.stances):
            span = replace(span, label=match.entries[senses[0]].category)
        elif senses:
            span = replace(span, stances=_DENIAL_OR_TALK)
        yield example_of(span, match, senses[0] if senses else 0)


def with_known_safety(span: LabelledSpan) -> LabelledSpan:
    """A written sentence with no label of intent was not written to show risk, and nor does an everyday sense."""
    is_safe = not span.stances and (span.source == WRITTEN or span.label == LITERAL)
    return replace(span, stances=NO_RISK) if is_safe else span
