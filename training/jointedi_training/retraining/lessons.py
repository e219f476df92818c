"""Which verdicts train, and which are held out for the gate."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from jointedi_core.feedback.records import Feedback
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.scorer import Candidate
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.spans import LabelledSpan, stream_example

_ONE_IN_HELD_OUT = 4


@dataclass
class Lessons:
    train: list[Example] = field(default_factory=list)
    held_out: list[LabelledSpan] = field(default_factory=list)


def split_verdicts(verdicts: Iterable[Feedback], lexicon: Lexicon) -> Lessons:
    """A post's side follows from its id, so no earlier retraining has seen one that is held out now."""
    repeats: defaultdict[Candidate, list[tuple[Example, LabelledSpan, bool]]] = defaultdict(list)
    for feedback in verdicts:
        start, end = feedback.start - feedback.sentence_start, feedback.end - feedback.sentence_start
        span = LabelledSpan(feedback.sentence, start, end, feedback.label or "")
        example = stream_example(span, lexicon)
        if not example and feedback.meaning:
            example = stream_example(span := replace(span, meaning=feedback.meaning), lexicon)
        if example:
            held_out = zlib.crc32(feedback.post_id.encode()) % _ONE_IN_HELD_OUT == 0
            repeats[example.candidate].append((example, span, held_out))
    lessons = Lessons()
    for same in repeats.values():
        # A sentence counts once, on one side, however many posts repeat it; and not at all if they disagree.
        if len({example.label for example, _, _ in same}) == 1:
            if any(held_out for _, _, held_out in same):
                lessons.held_out.append(same[0][1])
            else:
                lessons.train.append(same[0][0])
    return lessons
