"""One post on each platform that signals edits and deletes: as first written, edited twice, and deleted."""

TEXTS = ("anyone got weed for sale", "anyone got coke for sale", "anyone got molly for sale")
TERMS = ("weed", "coke", "molly")
_TIMES = (None, "2026-03-04T10:01:00Z", "2026-03-04T10:02:00Z")


def _skeet(step, operation, text=None):
    commit = {"collection": "app.bsky.feed.post", "rkey": "k", "operation": operation}
    commit |= {"cid": f"cid{step}", "record": {"text": text}} if text else {}
    return {"did": "did:plc:a", "time_us": 1_772_618_400_000_000 + step * 10**6, "kind": "commit", "commit": commit}


def _toot(step):
    status = {"id": "m9", "content": f"<p>{TEXTS[step]}</p>", "spoiler_text": "", "edited_at": _TIMES[step]}
    return {"event": "status.updated" if step else "status.created", "object": status | {"account": {"id": "7"}}}


def _note(step):
    note = {"type": "Note", "id": "https://a.example/n", "attributedTo": "a", "content": TEXTS[step]}
    return {"type": "Update" if step else "Create", "actor": "a", "object": note | {"updated": _TIMES[step]}}


def _comment(body, edited=False):
    author = body if body == "[deleted]" else "a"
    return {"id": "c", "link_id": "t3_p", "author": author, "body": body, "edited": edited}


def _tweet(step):
    history = ["101", "102", "103"][: step + 1]
    return {"data": {"id": history[-1], "author_id": "7", "text": TEXTS[step], "edit_history_tweet_ids": history}}


def _change(step, operation):
    row = {"id": 5, "text": TEXTS[step]} if operation != "d" else None
    return {"op": operation, "before": None if row else {"id": 5}, "after": row, "source": {"ts_ms": 1000 + step}}


LIVES = {
    "bluesky": (*(_skeet(n, "update" if n else "create", TEXTS[n]) for n in range(3)), _skeet(3, "delete")),
    "mastodon": (*map(_toot, range(3)), {"event": "delete", "payload": "m9"}),
    "activitypub": (*map(_note, range(3)), {"type": "Delete", "actor": "a", "object": "https://a.example/n"}),
    "reddit": (*(_comment(TEXTS[n], (n and 1_772_618_400.0 + n) or False) for n in range(3)), _comment("[deleted]")),
    "x": (*map(_tweet, range(3)), {"data": {"delete": {"tweet": {"id": "101"}}}}),
    "debezium": tuple(_change(*step) for step in enumerate("cuud")),
    "plain": (
        *({"id": "p", "text": TEXTS[n], "edited_at": _TIMES[n]} for n in range(3)),
        {"id": "p", "__deleted": True},
    ),
}
