"""What an adapter is, and the helpers that they share."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.decoding import decode_json
from jointedi_core.post import END_OF_TIME, Event

Record = dict[str, Any]
# In the order in which they mark a table's header.
TEXT_KEYS = ("text", "body", "selftext", "content", "title")
_MAIN_TEXTS = TEXT_KEYS[:-1]
# Far more than any platform allows.
MOST_TAGS = 200
# A longer author, link or time is junk, which must not cost the post.
_LONGEST_DETAIL = 4096
# In the year 5138. As milliseconds it is in 1973.
_MOST_SECONDS = 1e11


class Wrapped(NamedTuple):
    """A record, or a list of them, inside another. The reader finds it an adapter of its own."""

    value: Any
    # What the envelope says has happened to it.
    change: Literal["edit", "delete"] | None = None
    # The adapter for it, where the envelope tells.
    layout: str = ""
    # When the envelope says that it happened, in microseconds.
    changed_at: int = 0


class Adapter(NamedTuple):
    """Reads one platform's records. Its functions keep no state, and `recognises` never raises."""

    name: str
    recognises: Callable[[Record], bool]
    # Takes a record and the envelopes round it, innermost first. Gives nothing for one that is known to be no post,
    # and an empty id where the record has none. An odd field is passed over; UnreadableRecord is for no post at all.
    read: Callable[[Record, Sequence[Record]], Iterable[Event | Wrapped]]
    # By the platform's own rules. It holds for all that the record wraps.
    is_private: Callable[[Record], bool] = lambda _: False
    # It has nothing special to say of a record with a `text` and none of these keys, which is then read directly.
    telltales: tuple[str, ...] = ()


def has_text(record: Record) -> bool:
    """Such a record is no envelope, whatever other keys it has."""
    return any(isinstance(record.get(key), str) for key in TEXT_KEYS if key != "title")


def has_any(record: Record, keys: Iterable[str]) -> bool:
    """A table has the column even where a row leaves it empty."""
    return any(map(record.get, keys))


def other_texts(record: Record) -> list[tuple[str, Any]]:
    """A team's own record may have a key of some platform's, and its texts beside."""
    return [(key, record[key]) for key in TEXT_KEYS if isinstance(record.get(key), str)]


def at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any) -> list[Any]:
    """Many formats give one item bare."""
    return value if isinstance(value, list) else [] if value is None else [value]


def numbered(name: str, items: Any, *path: str) -> list[tuple[str, Any]]:
    return [(f"{name}.{index}", at(item, *path)) for index, item in enumerate(listed(items))]


def texts_of(named: Iterable[tuple[str, Any]]) -> dict[str, str]:
    given = {name: _joined(text) for name, text in named if text is not None}
    texts = {name: text for name, text in given.items() if isinstance(text, str)}
    # To judge a post on its title alone would miss its text in silence.
    for name in given if not texts else (key for key in _MAIN_TEXTS if isinstance(given.get(key), dict)):
        raise UnreadableRecord(f"its `{name}` is not a string; name the text with the setting `text_field`")
    return texts


def _joined(text: Any) -> Any:
    """Telegram and others give a formatted text as a list of pieces."""
    if not isinstance(text, list):
        return text
    pieces = [piece.get("text") if isinstance(piece, dict) else piece for piece in text]
    strings = [piece for piece in pieces if isinstance(piece, str)]
    separator = "" if any(isinstance(piece, dict) for piece in text) else "\n"
    return separator.join(strings) if strings or not text else text


def as_identifier(value: Any) -> str | None:
    if type(value) is str:
        return value.strip() or None
    if isinstance(value, dict):
        # The last two are MongoDB's extended JSON.
        value = next((value[key] for key in ("id_str", "id", "$oid", "$numberLong") if key in value), None)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None if type(value) in (str, int, float) else None


def first(record: Any, *keys: str) -> str | None:
    if isinstance(record, dict):
        for key in keys:
            if key in record and (found := as_identifier(record[key])):
                return found
    return None


def detail(record: Any, *keys: str) -> str | None:
    found = first(record, *keys)
    return found if found and len(found) <= _LONGEST_DETAIL else None


def languages_of(tags: Any) -> tuple[str, ...]:
    """`pt-BR` is `pt`. Tags for "undetermined" and the like have three letters, and say nothing."""
    if not tags:
        return ()
    codes = (tag.lower().replace("_", "-").partition("-")[0] for tag in listed(tags)[:8] if isinstance(tag, str))
    return tuple(code for code in codes if len(code) == 2)


def microseconds(moment: Any, per_unit: float | None = None) -> int:
    """Of an ISO 8601 time, or of a count since 1970, whose size tells its unit unless given. 0 for anything else."""
    try:
        if isinstance(moment, dict):
            # MongoDB's extended JSON.
            moment = at(moment, "$date", "$numberLong") or moment.get("$date")
        if isinstance(moment, str) and moment.replace(".", "", 1).isdigit():
            moment = float(moment)
        if isinstance(moment, str):
            time = datetime.fromisoformat(moment)
            moment, per_unit = time.replace(tzinfo=time.tzinfo or UTC).timestamp(), 10**6
        if type(moment) not in (int, float):
            return 0
        units = (10**6 / 1000**step for step in range(4) if moment < _MOST_SECONDS * 1000**step)
        count: int = round(moment * (per_unit or next(units, 0)))
    except (ValueError, OverflowError):
        return 0
    return count if 0 < count < END_OF_TIME else 0


def parsed(value: Any) -> Any:
    return decode_json(value) if isinstance(value, str) else value
