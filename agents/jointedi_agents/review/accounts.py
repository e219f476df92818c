"""Who a moderator is: by a personal token, a trusted proxy's header, or on loopback a name."""

import hashlib
import hmac
import secrets
import time
from ipaddress import ip_address
from typing import Any, NamedTuple

from pydantic import ValidationError

from jointedi_agents.review.refusals import NotSignedIn, Refused
from jointedi_agents.review.requests import Account, Role, SignIn
from jointedi_agents.review.settings import ReviewSettings
from jointedi_core.feedback.database import Database, key_of

# The lead whom the server's own token signs in, and who makes the first accounts.
OWNER = "admin"
_SESSION_SECONDS = 16 * 3600
_NO_CREDENTIAL = b""


class Moderator(NamedTuple):
    name: str
    role: Role

    @property
    def is_lead(self) -> bool:
        return self.role == "lead"

    def seat(self, tab: str) -> bytes:
        return key_of(self.name, tab)


class Accounts:
    """Every call blocks on the disk. A role is looked up at each request, so a change holds at once."""

    def __init__(self, database: Database, settings: ReviewSettings) -> None:
        self._database = database
        self._settings = settings

    def identify(self, bearer: str, peer: str | None, named_by_proxy: list[str]) -> Moderator | None:
        """`bearer` is a session's secret or a token. `named_by_proxy` has each value of the proxy's header."""
        if len(named_by_proxy) == 1 and peer and any(ip_address(peer) in net for net in self._settings.trusted_proxy):
            try:
                return self._named(Account(name=named_by_proxy[0]).name)
            except ValidationError:
                return None
        sql = "SELECT name, credential FROM sessions WHERE secret = ? AND until > ?"
        for name, credential in self._database.query(sql, _digest(bearer), time.time()):
            return self._known_by(credential, name)
        return self._known_by(_digest(bearer))

    def sign_in(self, request: SignIn) -> str:
        """Returns the session's secret. Raises NotSignedIn."""
        credential = _digest(request.token.strip()) if request.token else _NO_CREDENTIAL
        if not (who := self._known_by(credential, request.name)):
            reasons = {
                "name": "give your name",
                "token": "that token is not known here; check it, or ask a lead for a new one",
                "proxy": "open this page through your team's sign-in address",
            }
            raise NotSignedIn(reasons[self._settings.sign_in])
        secret, now = secrets.token_urlsafe(), time.time()
        with self._database.transaction():
            self._database.query("DELETE FROM sessions WHERE until < ?", now)
            sql = "INSERT INTO sessions VALUES (?, ?, ?, ?)"
            self._database.query(sql, _digest(secret), who.name, credential, now + _SESSION_SECONDS)
        return secret

    def sign_out(self, secret: str) -> None:
        self._database.query("DELETE FROM sessions WHERE secret = ?", _digest(secret))

    def team(self, reports: Database) -> dict[str, Any]:
        """Everyone who has an account or a verdict, with the past day's decisions. A correction is its maker's."""
        roles = dict(self._database.query("SELECT name, role FROM accounts"))
        work = reports.query(
            """SELECT coalesce(json_extract(record, '$.corrected_by'), reviewer),
            count(DISTINCT iif(reviewed_at > ?, coalesce(decision_id, serial), NULL)), max(reviewed_at) FROM history
            WHERE verdict != 'withdrawn'
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE decision_id = history.decision_id AND undone) GROUP BY 1""",
            time.time() - 86_400,
        )
        done = dict.fromkeys(roles, (0, None)) | {name: (today, last) for name, today, last in work}
        return {
            "has_tokens": bool(self._settings.review_token),
            "people": [
                {"name": name, "role": roles.get(name), "today": today, "last_at": last}
                for name, (today, last) in sorted(done.items())
            ],
        }

    def issue_token(self, account: Account, *, is_new: bool) -> dict[str, str]:
        """The token is shown this once. Any earlier one, and its sessions, end."""
        if not self._settings.review_token:
            raise Refused("this server takes no tokens; start it with JOINTEDI_REVIEW_TOKEN")
        token = secrets.token_urlsafe()
        sql = "INSERT OR IGNORE INTO accounts VALUES (?1, ?2, ?3) RETURNING 1"
        if not is_new:
            sql = "UPDATE accounts SET token = ?3 WHERE name = ?1 RETURNING 1"
        if account.name.lower() == OWNER or not self._database.query(sql, account.name, account.role, _digest(token)):
            raise Refused("that name is taken" if is_new else "there is no such account")
        return {"name": account.name, "token": token}

    def set_role(self, account: Account) -> None:
        self._database.query("UPDATE accounts SET role = ? WHERE name = ?", account.role, account.name)

    def remove(self, account: Account) -> None:
        """Their decisions stay."""
        self._database.query("DELETE FROM accounts WHERE name = ?", account.name)

    def _known_by(self, credential: bytes, name: str | None = None) -> Moderator | None:
        if credential == _NO_CREDENTIAL:
            return self._named(name) if name and self._settings.sign_in == "name" else None
        if not (own := self._settings.review_token):
            return None
        if hmac.compare_digest(credential, _digest(own.get_secret_value())):
            return Moderator(OWNER, "lead")
        rows = self._database.query("SELECT name, role FROM accounts WHERE token = ?", credential)
        return Moderator(*rows[0]) if rows else None

    def _named(self, name: str) -> Moderator:
        leads = self._settings.lead
        # Whoever tries it out alone on their own machine needs no set-up to see all of it.
        is_alone = self._settings.sign_in == "name" and not self._settings.allowed_host
        is_lead = name.casefold() in map(str.casefold, leads) if leads else is_alone
        return Moderator(name, "lead" if is_lead else "reviewer")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
