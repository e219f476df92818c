"""Failures that a user can fix. Messages name the cause and the fix, and hold no post text."""

from pydantic import ValidationError

OUR_FAULT = "it meets a fault in JointEDI"


class JointEDIError(Exception):
    """Shown as one line, with no traceback."""


class UnreadableRecord(JointEDIError):
    """One record cannot be judged. The others still are."""


class TooManyPosts(JointEDIError):
    """A record holds more than its reader was asked to read."""


class Unavailable(JointEDIError):
    """A service is away, and no record is at fault. The same call may succeed later."""


class ScorerUnavailable(Unavailable):
    """The model cannot be reached or is overloaded."""


def reason_for(failure: Exception) -> str:
    """Why a record failed. A fault of ours must cost one record, not stop the stream at it for ever."""
    return str(failure) if isinstance(failure, UnreadableRecord) else f"{OUR_FAULT} ({type(failure).__name__})"


class UsageError(JointEDIError):
    """An option, variable or key is wrong."""


def first_mistake(error: ValidationError) -> str:
    """With the field's name, and never its value."""
    first = error.errors()[0]
    place = f"`{first['loc'][0]}`: " if first["loc"] else ""
    return place + first["msg"].removeprefix("Value error, ")


def first_line(error: Exception) -> str:
    """Of a library's message, which may run to pages. Not for one that may quote a post."""
    return str(error).strip().partition("\n")[0][:200]
