"""A review desk with no broker: flags are put straight into it, and its API is asked as the page asks."""

import asyncio
import time
from contextlib import contextmanager
from itertools import count
from threading import Thread

import httpx
from aiohttp import web

from jointedi_agents.review.accounts import Accounts
from jointedi_agents.review.api import Api
from jointedi_agents.review.desk import Desk
from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.server import create_app
from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.review.terms import Terms
from jointedi_agents.watch.findings import FindingsFile
from jointedi_core.detector import Detector
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from jointedi_core.settings import LexiconSettings
from tests.doubles import FixedScorer

_IDS = count()


class KeptPosts(dict):
    """In place of the posts topic."""

    def whole(self, flag):
        if flag.post_id not in self:
            raise Refused("Kafka no longer has this post")
        return self[flag.post_id]

    def wholes(self, flags):
        return [self.get(flag.post_id) for flag in flags]

    def recent(self, most):
        return list(self.values())

    def at(self, places):
        return [post for post in self.values() if (0, post.source.get("offset")) in places]


class Office:
    def __init__(self, store, rules=()):
        self.store, self.desk = store, Desk(store, rules)
        self.posts = KeptPosts()
        self.status = {"outage": None, "unsent": 0}
        self.findings = FindingsFile(store.database.path.parent.parent)
        self.lexicon = store.database.path.parent / "team.csv"
        self.lexicon.write_text("term,category,meaning\n")

    def post(self, post_id, text, stance="offer", *, age=0, **fields):
        """Returns its flags."""
        self.posts[post_id] = post = Post(post_id, text if isinstance(text, dict) else {"text": text}, **fields)
        flags = Detector(FixedScorer(stance=stance)).detect([post])
        assert flags
        self.desk.flags.add((flag, time.time() - age) for flag in flags)
        return flags

    def said(self):
        return {(each.post_id, each.marked): each.verdict for each in self.store.verdicts(also_without_text=True)}

    def decided(self):
        """Every record of type `decision`, oldest first."""
        return [
            PostDecision.model_validate_json(row[0]) for row in self.store.database.rows_of("post_decisions", "record")
        ]

    def files(self):
        return b"".join(path.read_bytes() for path in self.store.database.path.parent.iterdir())

    @contextmanager
    def serving(self, **given):
        settings, desk = ReviewSettings(**given), self.desk
        lexicon = LexiconFile(LexiconSettings(lexicon=self.lexicon))
        terms = Terms(self.store, desk.flags, self.posts, lexicon, self.findings, FixedScorer, Policy())
        api = Api(desk, Accounts(desk.database, settings), terms, self.posts, lambda: self.status)
        loop, runner = asyncio.new_event_loop(), web.AppRunner(create_app(api, settings), shutdown_timeout=1)
        Thread(target=loop.run_forever, daemon=True).start()

        def run(work):
            return asyncio.run_coroutine_threadsafe(work, loop).result()

        run(runner.setup())
        run((site := web.TCPSite(runner, "127.0.0.1", 0)).start())
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            run(site.stop())
            run(runner.cleanup())
            loop.call_soon_threadsafe(loop.stop)

    def sign_in(self, name=None, **credentials):
        return Client(self.url).sign_in(name, **credentials)


class Client:
    """One tab of one moderator."""

    # Making one takes long, for the certificates that it loads.
    _http = httpx.Client(timeout=120, trust_env=False)

    def __init__(self, url, headers=None):
        self.url, self.headers, self.tab = url, headers or {}, f"tab-{next(_IDS)}"

    def sign_in(self, name=None, token=None):
        self.headers = {"Authorization": f"Bearer {self('sign-in', name=name, token=token)['secret']}"}
        return self

    def ask(self, path, **body):
        return self._http.post(f"{self.url}/api/{path}", json=body, headers=self.headers)

    def __call__(self, path, **body):
        answer = self.ask(path, **body)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def next(self, skipped=(), **filters):
        return self("next", tab=self.tab, filters=filters, skipped=list(skipped))["case"]

    def cases(self, **filters):
        """All that wait, in the order that they are dealt."""
        found = []
        while case := self.next([each["id"] for each in found], **filters):
            found.append(case)
        return found

    def queue(self, **filters):
        return [[post["post_id"] for post in case["posts"]] for case in self.cases(**filters)]

    def change(self, path, **body):
        return self.ask(path, **{"tab": self.tab, "id": f"id-{next(_IDS)}"} | body)

    def decide(self, case, verdict="euphemistic", **more):
        return self.change("decide", **{"case": case["id"], "flags": numbers(case), "verdict": verdict} | more)

    def undo(self):
        return self.ask("undo", tab=self.tab, decision=self("last", tab=self.tab)["last"]["decision"])


def numbers(case):
    return [flag["number"] for post in case["posts"] for flag in post["flags"]]
