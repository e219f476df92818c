"""Past posts through one pipeline or several, into a worksheet."""

from collections.abc import Iterable, Mapping
from itertools import tee

from jointedi_agents.rejudging.worksheet import Worksheet
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import Reading, no_text_message
from jointedi_core.outcome import Tally
from jointedi_core.pipeline import Pipeline


def judge_into(worksheet: Worksheet, sides: Mapping[str, Pipeline], readings: Iterable[Reading]) -> Tally:
    """A record that any side fails on counts as failed, and gives no side a flag. Raises ScorerUnavailable."""
    tally = Tally()
    other_fields: tuple[str, ...] = ()
    streams = [pipeline.process(copy) for pipeline, copy in zip(sides.values(), tee(readings, len(sides)), strict=True)]
    for outcomes in zip(*streams, strict=True):
        worst = max(outcomes, key=lambda outcome: bool(outcome.problem))
        tally.add(worst)
        other_fields = other_fields or worst.reading.other_fields
        for retraction in worst.retractions:
            worksheet.add_retraction(retraction)
        for side, outcome in zip(sides, outcomes, strict=True):
            for flag in () if worst.problem else outcome.flags:
                worksheet.add_found(side, flag)
    if other_fields and not tally.judged:
        raise JointEDIError(f"Nothing was judged: {no_text_message(other_fields)}.")
    return tally
