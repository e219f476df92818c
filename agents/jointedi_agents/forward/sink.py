"""What a sink is given, and what it promises. tests/agents/test_sinks.py holds every sink to it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Protocol

import orjson

from jointedi_core.errors import JointEDIError, Unavailable
from jointedi_core.feedback.database import key_of
from jointedi_core.flag import Flag
from jointedi_core.intents import NO_TERM
from jointedi_core.retraction import Retraction

# `post_deleted` is of a person at risk, whose flag still stands.
Kind = Literal["raised", "withdrawn", "post_deleted"]
_OF_ANOTHER_FLAG = ("flag_id", "field", "start", "end", "term", "meaning", "category", "area", "intent", "priority")
_MOST_TERMS_NAMED = 5
_ENDINGS = {
    "removed": "was removed by the platform",
    "made_private": "was made private",
    "account_deleted": "went with its author's account",
    "erased": "was erased",
}


@dataclass(frozen=True, slots=True)
class Notice:
    """Tells the receiver of a post, by its most urgent flag, or of what has since become of that flag."""

    # Unless it is being raised, it no longer has the post's text.
    flag: Flag
    # What withdrew it, or deleted its post.
    retraction: Retraction | None
    # When the forwarder learnt of it, in seconds since 1970.
    noted_at: float
    kind: Kind = "raised"
    # The post's other flags.
    others: tuple[Flag, ...] = ()
    # Tells it from an earlier notice of the same kind about this flag.
    occasion: str = "[]"

    @property
    def id(self) -> str:
        """32 hex digits, the same on every attempt. A flag that is raised again after an edit gets a new one."""
        return key_of(self.flag.flag_id, self.kind, orjson.loads(self.occasion)).hex()

    @property
    def time(self) -> str:
        """In RFC 3339."""
        return datetime.fromtimestamp(self.noted_at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    @property
    def data(self) -> dict[str, Any]:
        """For a receiver that takes any JSON. Every kind has the same fields, since rules may require them."""
        reason, cause = (self.retraction.reason, self.retraction.cause) if self.retraction else (None, None)
        others = [{name: getattr(flag, name) for name in _OF_ANOTHER_FLAG} for flag in self.others]
        return dict(orjson.loads(self.flag.to_json())) | {"others": others, "reason": reason, "cause": cause}

    @property
    def summary(self) -> str:
        """For a moderator who sees it in another tool. It holds the lexicon's words, and none of the post's."""
        flag, retraction = self.flag, self.retraction
        ending = retraction and _ENDINGS.get(retraction.cause or "", f"was {retraction.reason}")
        if self.kind == "withdrawn":
            return f"JointEDI withdraws its report of {_named(flag)}: the post {ending}."
        sentences = [
            f"JointEDI reads {_named(flag)} as: {flag.meaning}.",
            f"Area {flag.area}, intent {flag.intent or 'unknown'}, priority {flag.rank:.2f}, flag {flag.flag_id}.",
        ]
        if others := list(dict.fromkeys(_named(other) for other in self.others if other.term != flag.term)):
            sentences.append(f"Also flagged: {', '.join(others[:_MOST_TERMS_NAMED])}.")
        if ending:
            sentences.append(f"The post {ending}, but a person may still be at risk.")
        return " ".join(sentences)


def _named(flag: Flag) -> str:
    return "a sentence" if flag.term == NO_TERM else f'"{flag.term}"'


class Refused(JointEDIError):
    """The receiver will not take this notice, though it may take others.

    `answer` is what it said. That may quote the post, so it is kept for `jointedi refused list` and never logged.
    """

    def __init__(self, message: str, answer: str = "") -> None:
        super().__init__(message)
        self.answer = answer


class DoubtfulFailure(Unavailable):
    """The receiver failed in a way that may be its own fault or this notice's, as with HTTP 500."""


class Sink(Protocol):
    """One kind of receiver. It reports, and never labels, hides or removes anything.

    Making one checks its settings, raises UsageError if they are wrong, and uses no network. One thread uses it.
    No error's message holds a secret or a post's text.
    """

    # If false, `send` is given only notices of the kind `raised`.
    takes_withdrawals: bool

    def send(self, notice: Notice) -> None:
        """Makes one attempt, and returns once the receiver has the notice. It may be given the same notice again.

        Raises Unavailable if a later attempt may succeed, Refused if the notice is at fault, and any other
        JointEDIError if the settings are.
        """

    def check(self) -> str:
        """Tries the way to the receiver, and reports nothing to it. Says what it found, or raises JointEDIError."""

    def close(self) -> None:
        """Closes its connections."""
