"""List and replay what the receiver of `forward` refused."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jointedi.cli.output import printable, write_json
from jointedi_agents.forward.settings import LedgerSettings
from jointedi_core.errors import JointEDIError

if TYPE_CHECKING:
    from jointedi_agents.forward.decisions.ledger import DecisionLedger
    from jointedi_agents.forward.ledger import NoticeLedger


def list_refused(settings: LedgerSettings) -> None:
    """Show each refused notice with the receiver's answer; in a pipe, as JSON with the flag."""
    for notice, refusal in _ledger(settings).refused():
        _show(refusal, notice.kind, notice.time, notice.data)
    for decision, refusal in (each for ledger in _decision_ledgers(settings) for each in ledger.refused()):
        data = decision.model_dump(mode="json")
        _show(refusal, f"decision.{decision.action}", data["decided_at"], data)


def _show(refusal: str, kind: str, time: str, data: dict[str, Any]) -> None:
    if sys.stdout.isatty():
        print(printable(f"{time}  {data['post_id']}  {kind}  {refusal}"))
    else:
        write_json({"refusal": refusal, "kind": kind, "timestamp": time, "data": data})


def replay(settings: LedgerSettings) -> None:
    """Have the forwarder send every refused notice again."""
    count = _ledger(settings).make_refused_due() + sum(each.make_refused_due() for each in _decision_ledgers(settings))
    print(f"{count:,} notices are due again, and `jointedi forward` will send them.")


def discard(settings: LedgerSettings) -> None:
    """Give up every refused notice, and delete the posts' text that they hold."""
    count = _ledger(settings).discard_refused() + sum(each.discard_refused() for each in _decision_ledgers(settings))
    print(f"Discarded {count:,} notices.")


def _ledger(settings: LedgerSettings) -> "NoticeLedger":
    from jointedi_agents.forward.ledger import NoticeLedger

    if not settings.ledger_path.exists():
        raise JointEDIError(f"There is no {settings.ledger_path}; run this beside the forwarder, with its settings.")
    return NoticeLedger(settings.ledger_path)


def _decision_ledgers(settings: LedgerSettings) -> "list[DecisionLedger]":
    """Empty if this forwarder has never been given decisions to send."""
    from jointedi_agents.forward.decisions.ledger import DecisionLedger

    return [DecisionLedger(settings.decision_ledger_path)] if settings.decision_ledger_path.exists() else []


COMMANDS: dict[str, Callable[..., None]] = {"list": list_refused, "replay": replay, "discard": discard}
