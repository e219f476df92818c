"""Every request that a signed-in moderator can make, and who may make it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from jointedi_agents.review import requests
from jointedi_agents.review.accounts import Accounts, Moderator
from jointedi_agents.review.cards import authors_other_flags, post_card, unflagged_fields
from jointedi_agents.review.desk import Desk
from jointedi_agents.review.history import search_history
from jointedi_agents.review.overview import overview
from jointedi_agents.review.posts_topic import PostSource
from jointedi_agents.review.refusals import Refused
from jointedi_agents.review.terms import Terms
from jointedi_core.flag import Flag


class Endpoint(NamedTuple):
    body: type[requests.Request]
    # It blocks, and gives what becomes the answer's JSON.
    work: Callable[[Moderator, Any], object]
    leads_only: bool = False


class Api:
    def __init__(
        self, desk: Desk, accounts: Accounts, terms: Terms, posts: PostSource, status: Callable[[], dict[str, Any]]
    ) -> None:
        self.accounts = accounts
        self._desk = desk
        self._terms = terms
        self._posts = posts
        decisions = desk.decisions
        for_all = {
            "status": Endpoint(requests.Request, lambda *_: status() | self._state()),
            "erased": Endpoint(requests.OfPosts, self._erased),
            "next": Endpoint(requests.Deal, self._next),
            "watch": Endpoint(requests.Watch, lambda who, body: desk.queue.watch(who.seat(body.tab), body)),
            "release": Endpoint(requests.FromTab, lambda who, body: desk.queue.release(who.seat(body.tab))),
            "decide": Endpoint(requests.Decision, decisions.decide),
            "report": Endpoint(requests.Miss, lambda who, body: decisions.report(who, body, posts.whole)),
            "abandon": Endpoint(requests.Change, decisions.abandon),
            "undo": Endpoint(requests.Undo, decisions.undo),
            "last": Endpoint(requests.FromTab, lambda who, body: {"last": decisions.last_of(who.seat(body.tab))}),
            "post": Endpoint(requests.OfFlag, self._whole_post),
            "other-fields": Endpoint(requests.OfFlags, self._other_fields),
            "author": Endpoint(requests.OfFlag, self._author),
            "history": Endpoint(requests.Search, lambda who, body: search_history(desk.reports, who, body)),
            "correct": Endpoint(requests.Correction, decisions.correct),
            "overview": Endpoint(requests.Period, self._overview),
        }
        for_leads = {
            "terms": Endpoint(requests.Request, lambda *_: terms.listing()),
            "terms/discovered": Endpoint(requests.Upload, lambda _, body: terms.proposals.add_discovered(body)),
            "terms/count": Endpoint(requests.Request, lambda *_: terms.proposals.counts()),
            "terms/examples": Endpoint(requests.Term, lambda _, body: terms.examples(body)),
            "terms/dismiss": Endpoint(requests.Term, lambda who, body: terms.proposals.set_dismissed(who, body, True)),
            "terms/restore": Endpoint(requests.Term, lambda who, body: terms.proposals.set_dismissed(who, body, False)),
            "terms/try": Endpoint(requests.Term, lambda _, body: terms.try_out(body)),
            "terms/accept": Endpoint(requests.Acceptance, terms.accept),
            "terms/adopt": Endpoint(requests.Acceptance, terms.adopt),
            "terms/switch-off": Endpoint(requests.Term, terms.switch_off),
            "terms/switch-on": Endpoint(requests.Term, terms.switch_on),
            "team": Endpoint(requests.Request, lambda *_: accounts.team(desk.reports)),
            "team/add": Endpoint(requests.Account, lambda _, body: accounts.issue_token(body, is_new=True)),
            "team/token": Endpoint(requests.Account, lambda _, body: accounts.issue_token(body, is_new=False)),
            "team/role": Endpoint(requests.Account, lambda _, body: accounts.set_role(body)),
            "team/remove": Endpoint(requests.Account, lambda _, body: accounts.remove(body)),
        }
        self.endpoints = for_all | {path: each._replace(leads_only=True) for path, each in for_leads.items()}

    def _state(self) -> dict[str, Any]:
        """When `erasures` changes, the page asks which of the posts that it shows were erased."""
        return {
            "choices": self._desk.queue.choices(),
            "rules": [rule.model_dump(include={"rule", "areas"}) for rule in self._desk.post_decisions.rules.values()],
            "erasures": self._desk.database.value("SELECT count(*) FROM erasures"),
        }

    def _erased(self, _: Moderator, request: requests.OfPosts) -> dict[str, Any]:
        return {"posts": list(filter(self._desk.store.erasures.has_post, request.posts))}

    def _next(self, who: Moderator, request: requests.Deal) -> dict[str, Any]:
        return self._desk.queue.deal(who.seat(request.tab), request)

    def _whole_post(self, _: Moderator, request: requests.OfFlag) -> dict[str, Any]:
        """Where Kafka cannot give it, `missing` says why, and the post is what its flags quote."""
        whole, missing = None, None
        try:
            whole = self._posts.whole(self._flag(request))
        except Refused as reason:
            missing = str(reason)
        # Asked again, since the post may have been erased while Kafka was read.
        flag = self._flag(request)
        flags = {request.flag: flag} | self._desk.flags.of_post(flag.post_id)
        return {"post": post_card(flags, whole), "missing": missing}

    def _other_fields(self, _: Moderator, request: requests.OfFlags) -> dict[str, Any]:
        """For each flag whose post Kafka still has."""
        flags = {number: flag for number in request.flags if (flag := self._desk.flags.numbered(number))}
        posts = zip(flags, self._posts.wholes(list(flags.values())), strict=True)
        # The flags are asked for again, since a post may have been erased while Kafka was read.
        standing = ((number, post, self._desk.flags.of_post(post.id)) for number, post in posts if post)
        return {"posts": [(number, unflagged_fields(post, its.values())) for number, post, its in standing if its]}

    def _author(self, _: Moderator, request: requests.OfFlag) -> dict[str, Any]:
        return {"flags": authors_other_flags(self._desk.database, self._flag(request))}

    def _overview(self, who: Moderator, period: requests.Period) -> dict[str, Any]:
        shown: dict[str, Any] = overview(self._desk.reports, period.hours) | {"switched_off": None}
        # A broken lexicon file is told of under Terms, and is no reason to hide the figures.
        with suppress(Refused):
            if who.is_lead:
                shown["switched_off"] = self._terms.switched_off([term for term, *_ in shown["precision"]])
        return shown

    def _flag(self, request: requests.OfFlag) -> Flag:
        if not (flag := self._desk.flags.numbered(request.flag)):
            raise Refused("this post has since been deleted, edited or erased")
        return flag
