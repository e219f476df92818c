"""Writing to a terminal or a pipe. Users' text stays text."""

import re
import sys

import orjson

# Control and direction characters would let a post redraw or reorder the screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def complain(message: str) -> None:
    print(f"jointedi: {printable(message)}", file=sys.stderr)


def write_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, default=dict, option=orjson.OPT_APPEND_NEWLINE))


def write_for_spreadsheets() -> None:
    # Without a byte-order mark, Excel reads Chinese as a legacy code page.
    sys.stdout.reconfigure(encoding="utf-8" if sys.stdout.isatty() else "utf-8-sig")  # type: ignore[union-attr]
