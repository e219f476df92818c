"""Why each term in a text was or was not flagged, for `scan --explain` and `lexicon try`."""

import sys
from collections.abc import Callable
from dataclasses import astuple, fields

from rich.console import Console
from rich.text import Text

from jointedi.cli.flag_table import marked
from jointedi.cli.output import printable, write_json
from jointedi_core.explaining import Explanation
from jointedi_core.inputs.tables import SpreadsheetWriter


def explanation_writer(output_format: str) -> Callable[[Explanation], None]:
    if output_format == "csv":
        writer = SpreadsheetWriter(sys.stdout.buffer, [field.name for field in fields(Explanation)])
        return lambda explanation: writer.write(astuple(explanation))
    return _show if output_format == "table" else write_json


def _show(explanation: Explanation) -> None:
    style = "bold red" if explanation.flagged else "bold green"
    start = explanation.start - explanation.sentence_start
    context = marked(explanation.sentence, start, start + len(explanation.text), style) if explanation.term else ""
    subject = f"{explanation.term} ({explanation.meaning}): " if explanation.term else ""
    verdict = "flagged" if explanation.flagged else "not flagged"
    heading = Text.assemble((printable(explanation.post_id), "bold"), "  ", context or printable(explanation.sentence))
    Console(highlight=False).print(
        heading, Text.assemble("  ", (verdict, style), "  ", printable(subject + explanation.reason)), sep="\n"
    )
