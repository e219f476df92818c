"""A report for each flagged post, and a comment on what becomes of it, in Bluesky's moderation service Ozone.

It signs in as a member of the team and goes through that account's PDS. Ozone's admin password would be simpler,
but that can take posts down, and a member with the role `triage` cannot.
"""

from contextlib import suppress
from typing import NamedTuple

import orjson

from jointedi_agents.forward.receiver import Answer, Receiver
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import Notice, Refused
from jointedi_core.errors import JointEDIError

_EVENTS = "tools.ozone.moderation.defs#"
_STALE_TOKEN = ("ExpiredToken", "InvalidToken")
_WRONG_REASON = "Invalid reason type"


class _Session(NamedTuple):
    did: str
    token: str


class OzoneSink:
    takes_withdrawals = True

    def __init__(self, settings: SinkSettings) -> None:
        settings.require("forward_url", "forward_secret", "ozone_account", "ozone_labeler")
        self._settings = settings
        self._pds = Receiver(settings)
        self._session: _Session | None = None

    def send(self, notice: Notice) -> None:
        flag = notice.flag
        if not (flag.post_id.startswith("at://") and flag.platform_ids.get("cid")):
            raise Refused("Ozone takes only Bluesky posts, and this flag lacks an at:// id or a cid.")
        report = {"$type": f"{_EVENTS}modEventReport", "reportType": self._settings.ozone_reason}
        # A comment leaves the report open: whether a post that is gone still needs action is for a moderator to say.
        event = report if notice.kind == "raised" else {"$type": f"{_EVENTS}modEventComment"}
        request = {
            "event": event | {"comment": notice.summary},
            "subject": {"$type": "com.atproto.repo.strongRef", "uri": flag.post_id, "cid": flag.platform_ids["cid"]},
            "createdBy": self._signed_in().did,
            "modTool": {"name": "jointedi", "meta": {"flagId": flag.flag_id}},
            "externalId": notice.id,
        }
        answer = self._ask_ozone("POST", "tools.ozone.moderation.emitEvent", orjson.dumps(request))
        if answer.field("error") == "DuplicateExternalId":
            return
        if str(answer.field("message")).startswith(_WRONG_REASON):
            raise JointEDIError(
                f"Ozone takes no report of the type {self._settings.ozone_reason}; check --ozone-reason."
            )
        try:
            self._pds.expect_success(answer)
        except Refused:
            # A PDS that cannot find the labeler answers just as it does to a bad report.
            self.check()
            raise

    def check(self) -> str:
        try:
            self._pds.expect_success(self._ask_ozone("GET", "tools.ozone.server.getConfig"))
        except Refused:
            labeler = self._settings.ozone_labeler
            raise JointEDIError(f"{self._pds.name} finds no Ozone under {labeler}; check --ozone-labeler.") from None
        return f"Ozone {self._settings.ozone_labeler} knows {self._settings.ozone_account} as a member of its team"

    def close(self) -> None:
        self._pds.close()

    def _ask_ozone(self, method: str, name: str, body: bytes | None = None) -> Answer:
        def ask() -> Answer:
            proxy = f"{self._settings.ozone_labeler}#atproto_labeler"
            headers = {"Authorization": f"Bearer {self._signed_in().token}", "atproto-proxy": proxy}
            return self._pds.ask(method, f"/xrpc/{name}", headers, body)

        if (answer := ask()).field("error") in _STALE_TOKEN:
            self._session = None
            answer = ask()
        if answer.status == 401:
            account = self._settings.ozone_account
            raise JointEDIError(f"Ozone refuses {account}; add it to the team as triage, or check --ozone-labeler.")
        return answer

    def _signed_in(self) -> _Session:
        """A PDS allows few sign-ins a day, so a session is used until it expires."""
        if not self._session:
            login = {"identifier": self._settings.ozone_account, "password": self._settings.secret}
            answer = self._pds.ask(
                "POST", "/xrpc/com.atproto.server.createSession", {}, orjson.dumps(login), reads_body=True
            )
            # A sign-in that is refused is no notice's fault, so it must not set one aside.
            with suppress(Refused):
                self._pds.expect_success(answer)
            did, token = answer.field("did"), answer.field("accessJwt")
            if not (did and token):
                raise JointEDIError(f"{self._pds.name} gives no session; check --forward-url and --ozone-account.")
            self._session = _Session(did, token)
        return self._session
