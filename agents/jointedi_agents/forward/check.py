"""What `jointedi doctor` says of forwarding."""

from contextlib import closing

from jointedi_agents.forward.decisions.ledger import DecisionLedger
from jointedi_agents.forward.ledger import NoticeLedger
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sinks import open_sink
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_core.errors import JointEDIError


def check_forwarding(settings: SinkSettings, kafka: KafkaSettings) -> str:
    """Says what it found, or raises JointEDIError with the fix. It reports nothing to the receiver."""
    with closing(open_sink(settings, kafka)) as sink:
        found = sink.check()
    notices, decisions = settings.ledger_path, settings.decision_ledger_path
    count = NoticeLedger(notices).count_refused() if notices.exists() else 0
    count += DecisionLedger(decisions).count_refused() if decisions.exists() else 0
    if count:
        raise JointEDIError(f"The receiver has refused {count:,} notices; see `jointedi refused list`.")
    return found
