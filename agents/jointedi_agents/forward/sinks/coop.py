"""A report for each flagged post, which becomes a job in the review console of ROOST's Coop."""

import jmespath
import orjson
from jmespath.exceptions import JMESPathError

from jointedi_agents.forward.receiver import Answer, Receiver
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.forward.sink import Notice, Refused
from jointedi_agents.forward.whole_posts import WholePost
from jointedi_core.errors import JointEDIError, Unavailable, UsageError
from jointedi_core.inputs.adapters.base import at, listed

_REPORTER = "jointedi"
_WRONG_TYPE = "We could not find an Item Type"


class CoopSink:
    # Coop has no call that takes a report back.
    takes_withdrawals = False

    def __init__(self, settings: SinkSettings, whole_post: WholePost) -> None:
        settings.require("forward_url", "forward_secret", "coop_item_type", "coop_reporter_type")
        try:
            self._item_data = jmespath.compile(settings.coop_data)
        except JMESPathError:
            raise UsageError("--coop-data is no JMESPath; give one like '{text: post.text, link: url}'.") from None
        self._settings = settings
        self._whole_post = whole_post
        self._receiver = Receiver(settings)
        self._headers = {"X-API-KEY": settings.secret}

    def send(self, notice: Notice) -> None:
        # Coop shows the item of a job's newest report, so a fragment would replace the post that a user reported.
        flag, post = notice.flag, self._whole_post(notice.flag)
        texts = dict(post.texts) if post else {flag.field: f"[…] {flag.sentence} […]"}
        try:
            data = self._item_data.search(notice.data | {"post": {"text": "\n\n".join(texts.values()), "texts": texts}})
        except JMESPathError:
            data = None
        if not isinstance(data, dict):
            raise Refused("--coop-data makes no JSON object of this flag.")
        report = {
            "reporter": {"kind": "user", "id": _REPORTER, "typeId": self._settings.coop_reporter_type},
            "reportedAt": notice.time,
            "reportedItem": {"id": notice.flag.post_id, "typeId": self._settings.coop_item_type, "data": data},
            "reportedForReason": {"reason": notice.summary},
        }
        self._expect_success(self._receiver.ask("POST", "/api/v1/report", self._headers, orjson.dumps(report)))

    def check(self) -> str:
        self._expect_success(self._receiver.ask("GET", "/api/v1/policies/", self._headers))
        return f"{self._receiver.name} takes the API key"

    def close(self) -> None:
        self._receiver.close()

    def _expect_success(self, answer: Answer) -> None:
        name = self._receiver.name
        if answer.status == 401:
            raise Unavailable(f"{name} answers HTTP 401: its database is away, or JOINTEDI_FORWARD_SECRET is wrong.")
        if any(str(at(error, "title")).startswith(_WRONG_TYPE) for error in listed(answer.field("errors"))):
            raise JointEDIError(f"{name} has no item type {self._settings.coop_item_type}; check --coop-item-type.")
        self._receiver.expect_success(answer)
