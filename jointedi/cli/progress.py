"""Progress through a topic: bars on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID

_LINE_SECONDS = 10


@contextmanager
def shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    """It is given a step's name, how many records that has done, and how many it has in all."""
    tasks: dict[str, TaskID] = {}
    line_due = time.monotonic() + _LINE_SECONDS
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    options = {"transient": True, "redirect_stdout": False, "disable": not sys.stderr.isatty()}
    bars = Progress(*columns, console=Console(stderr=True), **options)  # type: ignore[arg-type]

    def show(step: str, done: int, total: int) -> None:
        nonlocal line_due
        if step not in tasks:
            tasks[step] = bars.add_task(step, total=total)
            bars.start()
        bars.update(tasks[step], completed=done)
        # Between steps the command may print, and a bar would be drawn over that.
        if done == total and not bars.disable:
            bars.stop()
        if bars.disable and time.monotonic() >= line_due:
            print(f"{step}: {done:,} of {total:,} records", file=sys.stderr)
            line_due = time.monotonic() + _LINE_SECONDS

    try:
        yield show
    finally:
        if not bars.disable:
            bars.stop()
