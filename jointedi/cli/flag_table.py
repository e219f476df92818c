"""Flags on a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jointedi.cli.output import printable
from jointedi_core.flag import Flag
from jointedi_core.retraction import Retraction

_COLOURS = {"coded": "bold red", "plain": "bold red", "polite": "bold yellow"}
_WIDTHS = {"post": 6, "priority": 8, "intent": 7, "category": 11, "score": 5, "meaning": 15}


def marked(text: str, start: int, end: int, style: str) -> Text:
    # Brackets too, for where there is no colour.
    term = f"[{printable(text[start:end])}]"
    return Text.assemble(printable(text[:start]), (term, style), printable(text[end:]))


class FlagTable:
    """Printed a row at a time, as flags arrive."""

    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self._first = True

    def write(self, flag: Flag | Retraction) -> None:
        if isinstance(flag, Retraction):
            subject = printable(flag.post_id or f"The account {flag.author_id}")
            self._console.print(Text(f"{subject} was {flag.reason}: its earlier flags end here", "dim"))
            return
        table = Table(box=None, show_header=self._first, expand=True, pad_edge=False, padding=(0, 1, 0, 0))
        for name, width in _WIDTHS.items():
            table.add_column(name, width=width, overflow="fold")
        table.add_column("context", ratio=1, overflow="fold")
        colour = _COLOURS.get(flag.severity, "bold")
        table.add_row(
            Text(printable(flag.post_id)),
            "" if flag.priority is None else f"{flag.priority:.2f}",
            flag.intent or "",
            Text(printable(flag.category).replace("/", "/ "), colour),
            f"{flag.score:.2f}",
            Text(printable(flag.meaning), "dim"),
            marked(flag.sentence, flag.start - flag.sentence_start, flag.end - flag.sentence_start, colour),
        )
        self._console.print(table)
        self._first = False
