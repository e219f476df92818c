"""A comparison as tables, for a terminal or as one HTML file. Users' text stays text in both."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jointedi.cli.flag_table import marked
from jointedi.cli.output import printable
from jointedi_agents.rejudging.comparison import Change, Comparison
from jointedi_core.flag import URGENT_PRIORITY, Flag
from jointedi_core.wording import counted

_ROWS_ON_A_TERMINAL = 15
_SIDES = ("in service", "challenger")
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>JointEDI comparison</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem } p { margin: .3rem 0 }
table { border-collapse: collapse; min-width: min(100%, 40rem); font-variant-numeric: tabular-nums }
th, td { padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #8884; text-align: left; vertical-align: top }
th { font-weight: 500; opacity: .7; white-space: nowrap } td { overflow-wrap: break-word; max-width: 32rem }
.figure { text-align: right; white-space: nowrap } mark { background: #fc36; color: inherit; font-weight: 600 }
</style>"""


class _Table(NamedTuple):
    title: str
    header: Sequence[str]
    # A flag stands for its sentence, with the term marked.
    rows: Sequence[Sequence[str | Flag]]
    # All columns but the first hold figures.
    of_figures: bool = True


def print_comparison(comparison: Comparison, subject: str) -> None:
    console = Console(highlight=False)
    for line in _summary(comparison, subject):
        console.print(Text(printable(line)), soft_wrap=True)
    for title, header, rows, of_figures in _tables(comparison):
        table = Table(box=None, pad_edge=False, header_style="dim")
        for index, name in enumerate(header):
            table.add_column(name, justify="right" if of_figures and index else "left", overflow="fold")
        shown = rows[:_ROWS_ON_A_TERMINAL] if of_figures else rows
        for row in shown:
            table.add_row(*map(_terminal_cell, row))
        console.print(Text(f"\n{title}", "bold"), table)
        if len(shown) < len(rows):
            console.print(f"and {len(rows) - len(shown):,} more, which --json and --report show")


def write_comparison_page(comparison: Comparison, subject: str, path: Path) -> None:
    parts = [_HEAD, "<h1>What the challenger would change</h1>"]
    parts += (f"<p>{_page_cell(line)}</p>" for line in _summary(comparison, subject))
    for table in _tables(comparison):
        rows = [_page_row(table, table.header, "th"), *(_page_row(table, row, "td") for row in table.rows)]
        parts += (f"<h2>{escape(table.title)}</h2><table>", *rows, "</table>")
    path.write_text("\n".join(parts), encoding="utf-8")


def _terminal_cell(cell: str | Flag) -> Text:
    if isinstance(cell, str):
        return Text(printable(cell))
    return marked(cell.sentence, cell.start - cell.sentence_start, cell.end - cell.sentence_start, "bold red")


def _page_row(table: _Table, cells: Sequence[str | Flag], tag: str) -> str:
    first, *others = map(_page_cell, cells)
    kind = ' class="figure"' if table.of_figures else ""
    return f"<tr><{tag}>{first}</{tag}>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for cell in others)}</tr>"


def _page_cell(cell: str | Flag) -> str:
    if isinstance(cell, str):
        return escape(printable(cell))
    start, end = cell.start - cell.sentence_start, cell.end - cell.sentence_start
    before, term, after = map(_page_cell, (cell.sentence[:start], cell.sentence[start:end], cell.sentence[end:]))
    return f'<span lang="{escape(cell.language)}">{before}<mark>{term}</mark>{after}</span>'


def _summary(comparison: Comparison, subject: str) -> Iterator[str]:
    posts, flags = comparison.posts, comparison.flags
    failed = f", and {posts.failed:,} could not be" if posts.failed else ""
    yield f"In {subject}, {posts.judged:,} records were judged{failed}."
    kept = flags.in_service - flags.lost
    yield f"The challenger gains {counted(flags.gained, 'flag')}, loses {flags.lost:,} and keeps {kept:,}."
    if not (comparison.candidate.verdicts.coded or comparison.candidate.verdicts.literal):
        yield "There are no stored verdicts to say which side is right."


def _tables(comparison: Comparison) -> Iterator[_Table]:
    old, new = comparison.in_service, comparison.candidate
    versions = [("model", old.model_version, new.model_version), ("lexicon", old.lexicon_version, new.lexicon_version)]
    yield _Table("Versions", ("", *_SIDES), versions)
    rates = (1000 * side.load.flags / comparison.posts.judged for side in (old, new))
    load = [
        _counts("flags", old.load.flags, new.load.flags),
        ("flags per 1,000 records", *(f"{rate:,.1f}" for rate in rates), ""),
        _counts("coded flags", old.load.coded, new.load.coded),
        _counts("coded flags without repeats", old.load.distinct_coded, new.load.distinct_coded),
        _counts(f"flags of priority {URGENT_PRIORITY} or more", old.load.urgent, new.load.urgent),
    ]
    yield _Table("Moderators' load", ("", *_SIDES, "change"), load)
    was, now = old.verdicts, new.verdicts
    if now.coded or now.literal:
        agreement = [
            _counts(f"rightly flagged, of {now.coded:,} found coded", was.coded_flagged, now.coded_flagged),
            _counts(f"wrongly flagged, of {now.literal:,} found literal", was.literal_flagged, now.literal_flagged),
        ]
        yield _Table("Agreement with moderators' verdicts", ("", *_SIDES, "change"), agreement)
    tables = (
        _changes("area", comparison.by_area),
        _examples("gained", comparison.gained_examples),
        _examples("lost", comparison.lost_examples),
        # Last, since it may be long.
        _changes("term", comparison.by_term),
    )
    yield from (table for table in tables if table.rows)


def _counts(name: str, before: int, after: int) -> tuple[str, ...]:
    share = f" ({(after - before) / before:+.0%})" if before else ""
    return name, f"{before:,}", f"{after:,}", f"{after - before:+,}{share}" if after != before else "none"


def _changes(kind: str, changes: Mapping[str, Change]) -> _Table:
    rows = [
        (name, *(f"{count:,}" for count in (each.in_service, each.candidate, each.gained, each.lost)))
        for name, each in changes.items()
    ]
    return _Table(f"Flags by {kind}", (kind, *_SIDES, "gained", "lost"), rows)


def _examples(kind: str, flags: Sequence[Flag]) -> _Table:
    rows = [(flag.post_id, f"{flag.rank:.2f}", flag.area, flag.meaning, flag) for flag in flags]
    return _Table(f"Examples of flags {kind}", ("post", "priority", "area", "meaning", "context"), rows, False)
