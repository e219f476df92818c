"""Tables from character to character, filled as characters are met."""

from collections.abc import Callable
from mmap import mmap
from sys import maxunicode

_MOST_REMEMBERED = 100_000
# An array lookup is ten times as quick as str.translate for each character, but is slower to begin.
WORTH_AN_ARRAY = 1_000
_CODE_POINTS = ("utf-32-le", "surrogatepass")


class LazyTable(dict[int, str]):
    """For str.translate."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        converted = self[code] = self._convert(chr(code))
        return converted


class OneToOneTable(LazyTable):
    """`convert` must give exactly one character, and never NUL. Threads may share one."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        super().__init__(convert)
        # Four bytes a code point, and 0 for one not yet met. Only the few pages in use take memory.
        self._codes = mmap(-1, 4 * (maxunicode + 1))

    def translate(self, text: str) -> str:
        if len(text) < WORTH_AN_ARRAY:
            return text.translate(self)
        # A program that meets only short texts need not load it.
        import numpy as np

        table, codes = np.frombuffer(self._codes, "<u4"), np.frombuffer(text.encode(*_CODE_POINTS), "<u4")
        converted = table.take(codes)
        if not converted.all():
            for code in set(codes[converted == 0].tolist()):
                table[code] = ord(self._convert(chr(code)))
            converted = table.take(codes)
        return str(converted.tobytes(), *_CODE_POINTS)
