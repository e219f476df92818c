"""What `produce` and `dead replay` say when they are done."""

from typing import TYPE_CHECKING

import typer

from jointedi.cli.output import complain
from jointedi.cli.post_files import SOME_RECORDS_FAILED
from jointedi_core.wording import counted

if TYPE_CHECKING:
    from jointedi_agents.kafka.sending import Sent


def report_sent(sent: "Sent", topic: str) -> None:
    print(f"Sent {counted(sent.delivered, 'record')} to {topic}.")
    for key in sent.too_large:
        name = (key or b"no key").decode(errors="replace")[:80]
        complain(f"A record ({name}) is larger than {topic} takes; raise the topic's max.message.bytes.")
    if sent.too_large:
        raise typer.Exit(SOME_RECORDS_FAILED)
