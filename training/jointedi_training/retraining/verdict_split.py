"""Which verdicts train, and which are held out for the gate."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from jointedi_core.feedback.records import Feedback
from jointedi_core.intents import NO_TERM
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.scorer import Candidate
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.spans import LabelledSpan, stances_of, stream_example

_ONE_IN_HELD_OUT = 4


@dataclass
class VerdictSplit:
    train: list[Example] = field(default_factory=list)
    held_out: list[LabelledSpan] = field(default_factory=list)


def split_verdicts(verdicts: Iterable[Feedback], lexicon: Lexicon) -> VerdictSplit:
    """A sentence takes the side of the first post that was reviewed with it, and so keeps it from run to run."""
    repeats: defaultdict[Candidate, list[tuple[Example, LabelledSpan, str]]] = defaultdict(list)
    for feedback in sorted(verdicts, key=lambda feedback: feedback.reviewed_at):
        # Such a verdict is about a whole sentence, and no verdict may teach the model to pass over a person at risk.
        if feedback.term == NO_TERM:
            continue
        start, end = feedback.start - feedback.sentence_start, feedback.end - feedback.sentence_start
        stances = stances_of(feedback.intent or "") if feedback.verdict == "euphemistic" else frozenset()
        span = LabelledSpan(feedback.sentence, start, end, feedback.label or "", stances=stances)
        example = stream_example(span, lexicon)
        if not example and feedback.meaning:
            example = stream_example(span := replace(span, meaning=feedback.meaning), lexicon)
        if example:
            repeats[example.candidate].append((example, span, feedback.post_id))
    split = VerdictSplit()
    for (example, span, post_id), *others in repeats.values():
        # What is one question to the model counts once, and not at all if the answers differ.
        if any(other.label != example.label for other, _, _ in others):
            continue
        if zlib.crc32(post_id.encode()) % _ONE_IN_HELD_OUT == 0:
            split.held_out.append(span)
        else:
            split.train.append(example)
    return split
