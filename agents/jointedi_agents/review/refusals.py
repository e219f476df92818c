"""Requests that the desk turns down. To send one again would not help."""

from jointedi_core.errors import JointEDIError


class Refused(JointEDIError):
    """Nothing was changed. The message is for the moderator."""

    status = 409


class NotSignedIn(Refused):
    status = 401


class Forbidden(Refused):
    status = 403


class MeaningIsLive(Refused):
    """The page asks the lead, and may then send the request again with `replace`."""

    status = 412
