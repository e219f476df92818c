"""A record that marks a span of a text, as `classify` and labelled files have them."""

import re
from typing import Any, NamedTuple

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.values import FileRecord
from jointedi_core.limits import MEANING_CHARACTERS, POST_CHARACTERS, TERM_CHARACTERS

# Spreadsheets and data frames write 12 as "12.0", and 1200 as "1,200".
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?|(\d{1,3}(?:[,. ']\d{3})+)", re.ASCII)


class Span(NamedTuple):
    text: str
    start: int
    end: int
    meaning: str
    fields: dict[str, Any]


def read_span(record: FileRecord) -> Span:
    if record.problem:
        raise UnreadableRecord(record.problem)
    fields = {key.casefold(): value for key, value in record.value.items()} if type(record.value) is dict else {}
    text, meaning = fields.get("text"), fields.get("meaning") or ""
    if not isinstance(text, str) or not isinstance(meaning, str):
        raise UnreadableRecord('it must be like {"text": "…", "start": 0, "end": 4}, and any `meaning` a string')
    start, end = whole_number(fields, "start"), whole_number(fields, "end")
    if not start < end <= len(text):
        raise UnreadableRecord(f"{start} to {end} is no span of its {len(text)} characters; count code points")
    for name, size, limit in (
        ("text", len(text), POST_CHARACTERS),
        ("span", end - start, TERM_CHARACTERS),
        ("meaning", len(meaning), MEANING_CHARACTERS),
    ):
        if size > limit:
            raise UnreadableRecord(f"its {name} is longer than the limit of {limit:,} characters")
    return Span(text, start, end, meaning.strip(), fields)


def whole_number(fields: dict[str, Any], name: str) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(str(fields.get(name)).strip())):
        raise UnreadableRecord(f"its `{name}` must be a whole number, 0 or more")
    return int(number[1] or re.sub(r"\D", "", number[2]))
