"""What a spreadsheet or a data frame does to an id that looks like a number."""

import re

_WITH_POINT = re.compile(r"\s*(\d+)[.,]0+\s*", re.ASCII)
_ROUNDED = re.compile(r"\s*\d([.,]\d+)?[Ee]\+\d+\s*", re.ASCII)
ROUNDED = "a spreadsheet has rounded ids to the likes of 4.75E+15; export again with that column as text"


def without_point(cell: str) -> str:
    return whole[1] if (whole := _WITH_POINT.fullmatch(cell)) else cell


def is_rounded(cell: str) -> bool:
    return bool(_ROUNDED.fullmatch(cell))
