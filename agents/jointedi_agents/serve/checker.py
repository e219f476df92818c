"""A request's body through the pipeline. It knows no HTTP but the status."""

from collections.abc import Callable
from typing import NamedTuple

import orjson

from jointedi_agents.judging.heavy import LIGHT_CANDIDATES, LIGHT_CHARACTERS, taking_turns
from jointedi_agents.serve.protocol import Checked, FailedRecord, PartlyChecked
from jointedi_core.errors import JointEDIError, TooManyPosts
from jointedi_core.flag import Flag
from jointedi_core.inputs.decoding import decode_json, decode_text
from jointedi_core.inputs.files import STDIN
from jointedi_core.inputs.reader import PostReader, Reading, no_text_message
from jointedi_core.limits import CHECK_ANSWER_BYTES, CHECK_CANDIDATES, CHECK_RECORDS
from jointedi_core.outcome import Outcome
from jointedi_core.pipeline import Pipeline

# A request is also heavy past either of these.
LIGHT_BYTES = 2**15
_LIGHT_RECORDS = 16
_TOO_MANY = f"the request is past the limit of {CHECK_RECORDS:,} records or posts; send fewer at a time"


class TooLarge(JointEDIError):
    """The request is past a stated limit."""


class Answer(NamedTuple):
    status: int
    body: bytes


class Checker:
    """Its methods block, and threads may share it.

    They raise UnreadableRecord for a body that is no JSON, TooLarge, and ScorerUnavailable.
    """

    def __init__(self, reader: PostReader, current: Callable[[], Pipeline]) -> None:
        self._reader = reader
        self._current = current

    def check_if_light(self, body: bytes) -> Answer | None:
        """None for a request that would keep others waiting."""
        if len(records := _records_in(body)) > _LIGHT_RECORDS:
            return None
        readings = self._read(records)
        if sum(len(reading.events) for reading in readings) > _LIGHT_RECORDS:
            return None
        if sum(reading.characters for reading in readings) > LIGHT_CHARACTERS:
            return None
        pipeline = self._current()
        if (outcomes := _matched(pipeline, readings, LIGHT_CANDIDATES)) is None:
            return None
        pipeline.judge(outcomes)
        return _answer(outcomes)

    def check_heavy(self, body: bytes) -> Answer:
        pipeline = taking_turns(self._current())
        if (outcomes := _matched(pipeline, self._read(_records_in(body)), CHECK_CANDIDATES)) is None:
            raise TooLarge(f"the request is past the limit of {CHECK_CANDIDATES:,} uses of terms; send fewer posts")
        pipeline.judge(outcomes)
        return _answer(outcomes)

    def _read(self, records: list[object]) -> list[Reading]:
        """As `scan` reads them from its standard input, a record a line."""
        readings, room = [], CHECK_RECORDS
        for number, record in enumerate(records, 1):
            try:
                reading = self._reader.read(record, str(number), {"file": str(STDIN), "line": number}, most=room)
            except TooManyPosts:
                raise TooLarge(_TOO_MANY) from None
            if (room := room - len(reading.events)) < 0:
                raise TooLarge(_TOO_MANY)
            readings.append(reading if record is not None else Reading(problem="it is null"))
        return readings


def _records_in(body: bytes) -> list[object]:
    text = decode_text(body)
    value = decode_json(text, outer_levels=int(text.lstrip().startswith("[")))
    records = value if isinstance(value, list) else [value]
    if _count(records) > CHECK_RECORDS:
        raise TooLarge(_TOO_MANY)
    return records


def _count(records: list[object]) -> int:
    """With those of the arrays among them."""
    return sum(max(1, _count(record)) if isinstance(record, list) else 1 for record in records)


def _matched(pipeline: Pipeline, readings: list[Reading], most_candidates: int) -> list[Outcome] | None:
    """None as soon as there are more candidates than that."""
    outcomes, candidates = [], 0
    for outcome in pipeline.match_each(readings):
        outcomes.append(outcome)
        candidates += len(outcome.occurrences)
        if candidates > most_candidates:
            return None
    return outcomes


def _answer(outcomes: list[Outcome]) -> Answer:
    # To a caller, no flags means that the post may go out, so a text that we did not find must not look like that.
    for outcome in outcomes:
        if fields := outcome.reading.other_fields:
            outcome.problem = outcome.problem or no_text_message(fields, "it has no")
    flags = [flag for outcome in outcomes for flag in outcome.flags]
    _refuse_if_too_large(flags)
    failures = [FailedRecord(number, each.problem) for number, each in enumerate(outcomes, 1) if each.problem]
    if not failures:
        return Answer(200, orjson.dumps(Checked(flags), default=dict))
    error = f"record {failures[0].record} was not judged: {failures[0].reason}"
    return Answer(422, orjson.dumps(PartlyChecked(error, failures, flags), default=dict))


def _refuse_if_too_large(flags: list[Flag]) -> None:
    """Before the answer is built. Each flag repeats its post's link and passed fields, so it can dwarf the request."""
    if sum(len(flag.to_json()) for flag in flags) > CHECK_ANSWER_BYTES:
        raise TooLarge(f"the request's flags are past the limit of {CHECK_ANSWER_BYTES // 2**20} MiB; send fewer posts")
