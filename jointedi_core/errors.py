"""Failures that a user can fix. Messages name the cause and the fix, and hold no post text."""


class JointEDIError(Exception):
    """Shown as one line, with no traceback."""


class UnreadableRecord(JointEDIError):
    """One record cannot be judged. The others still are."""


class ScorerUnavailable(JointEDIError):
    """The model cannot be reached or is overloaded. The same call may succeed later."""
