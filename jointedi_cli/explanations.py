"""Why each term in a text was or was not flagged, for `scan --explain` and `lexicon try`."""

from rich.console import Console
from rich.text import Text

from jointedi_cli.flag_output import marked
from jointedi_cli.output import printable, write_json
from jointedi_core.explaining import Explanation


def write_explanation(explanation: Explanation, output_format: str) -> None:
    if output_format != "table":
        write_json(explanation)
        return
    style = "bold red" if explanation.flagged else "bold green"
    start = explanation.start - explanation.sentence_start
    context = marked(explanation.sentence, start, start + len(explanation.text), style) if explanation.term else ""
    subject = f"{explanation.term} ({explanation.meaning}): " if explanation.term else ""
    verdict = "flagged" if explanation.flagged else "not flagged"
    heading = Text.assemble((printable(explanation.post_id), "bold"), "  ", context or printable(explanation.sentence))
    Console(highlight=False).print(
        heading, Text.assemble("  ", (verdict, style), "  ", printable(subject + explanation.reason)), sep="\n"
    )
