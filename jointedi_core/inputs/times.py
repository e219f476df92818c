"""A moment as people and spreadsheets write it. With no zone it is in UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from jointedi_core.errors import UnreadableRecord

# Two that differ in every part of a date, to tell what a text leaves out.
_DEFAULTS = (datetime(2001, 1, 1), datetime(2002, 2, 2))
# dateutil reads UTC+8 as POSIX does, as eight hours behind.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-])", re.IGNORECASE)
_EPOCH = re.compile(r"1\d{9}(?:\d{3})?", re.ASCII)


def parse_time(text: str) -> datetime:
    """Raises UnreadableRecord where it is no date, or could be two."""
    text = _ZONE_BEFORE_OFFSET.sub("", text)
    if _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(text) / 10 ** (len(text) - 10), UTC)
    with suppress(ValueError):
        return _with_zone(datetime.fromisoformat(text.strip()))
    orders = [False] if text.strip()[:4].isdigit() else [False, True]
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            readings = {parser.parse(text, dayfirst=order, default=day) for order in orders for day in _DEFAULTS}
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        readings = set()
    if len(readings) != 1:
        cause = "could be more than one day" if readings else "is no time that can be read"
        raise UnreadableRecord(f"{text[:40]!r} {cause}; write it like 2026-03-04 17:30+01:00")
    return _with_zone(readings.pop())


def _with_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
