"""What `jointedi doctor` says of forwarding."""

from contextlib import closing

from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sinks import open_sink
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_core.errors import JointEDIError


def check_forwarding(settings: SinkSettings, kafka: KafkaSettings) -> str:
    """Says what it found, or raises JointEDIError with the fix. It reports nothing to the receiver."""
    with closing(open_sink(settings, kafka)) as sink:
        found = sink.check()
    if settings.ledger_path.exists() and (count := NoticeLedger(settings.ledger_path).count_refused()):
        raise JointEDIError(f"The receiver has refused {count:,} notices; see `jointedi refused list`.")
    return found
