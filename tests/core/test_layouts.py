import base64
import json

import pytest

from jointedi_core.inputs.reader import PostReader
from jointedi_core.limits import RECORD_BYTES
from jointedi_core.settings import MappingSettings

SKEET = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k2", "record": {"text": "hi"}}
SKEET_ID = "at://did:plc:abc/app.bsky.feed.post/3k2"
PICTURED = SKEET | {"record": {"text": "hi", "embed": {"images": [{"alt": "a cat"}]}}}
TOOT = {"id": "9", "content": "<p>a &amp; b</p><p>c<br>d</p>", "spoiler_text": "cw", "reblog": None}
TOOT_POST = ("9", {"content": "a & b\n\nc\nd", "spoiler_text": "cw"})
ROW = {"id": 5, "text": "hi"}
ROW_POST = ("5", {"text": "hi"})


def read(record, key=None, headers=None, **mapping):
    value = record if record is None or isinstance(record, bytes) else json.dumps(record).encode()
    return PostReader(MappingSettings(**mapping)).read_record(
        value, key, {"topic": "posts", "partition": 2, "offset": 7}, headers
    )


@pytest.mark.parametrize(
    ("record", "posts"),
    [
        (ROW, [ROW_POST]),
        ({"id": 1234567890123456789, "text": "hi"}, [("1234567890123456789", {"text": "hi"})]),
        ({"id": 10**25 + 1, "text": "hi"}, [(str(10**25 + 1), {"text": "hi"})]),
        ({"id": 0, "text": "hi"}, [("0", {"text": "hi"})]),
        ({"text": "hi"}, [("posts/2/7", {"text": "hi"})]),
        ({"ID": 5, "Text": "hi"}, [ROW_POST]),
        ({"did": "did:plc:abc", "kind": "commit", "commit": PICTURED}, [(SKEET_ID, {"text": "hi", "alt.0": "a cat"})]),
        ({"$type": "message", "payload": {"did": "did:plc:abc"} | SKEET}, [(SKEET_ID, {"text": "hi"})]),
        (TOOT, [TOOT_POST]),
        ([TOOT, TOOT], [TOOT_POST, TOOT_POST]),
        ({"event": "update", "payload": json.dumps(TOOT)}, [TOOT_POST]),
        ({"event": "status.update", "payload": json.dumps(TOOT)}, [TOOT_POST]),
        ({"id": "10", "content": "", "reblog": TOOT}, [TOOT_POST]),
        ({"id": "x1", "body": "a &amp; b &gt; c"}, [("x1", {"body": "a & b > c"})]),
        (
            {"kind": "t3", "data": {"id": "x", "title": "t", "selftext": "s"}},
            [("t3_x", {"title": "t", "selftext": "s"})],
        ),
        ({"data": {"id": "1", "text": "a…", "note_tweet": {"text": "a &amp; b"}}}, [("1", {"text": "a & b"})]),
        ({"data": [{"id": "1", "text": "&lt;3"}, ROW]}, [("1", {"text": "<3"}), ROW_POST]),
        ({"schema": {}, "payload": {"op": "c", "after": ROW}}, [ROW_POST]),
        ({"op": "u", "before": {"id": 5, "text": "old"}, "after": ROW}, [ROW_POST]),
        ({"specversion": "1.0", "id": "e1", "data": ROW}, [ROW_POST]),
        ({"specversion": "1.0", "id": "e1", "data": {"text": "hi"}}, [("e1", {"text": "hi"})]),
        ({"specversion": "1.0", "data_base64": base64.b64encode(json.dumps(ROW).encode()).decode()}, [ROW_POST]),
        ({"op": "INSERT", "after": ROW}, [ROW_POST]),
        ({"event": "post.created", "payload": json.dumps(ROW)}, [ROW_POST]),
        ({"id": 5, "did": "device-1", "op": "d", "source": "app", "content": "hi"}, [("5", {"content": "hi"})]),
        ({"id": 5, "title": "New post", "data": {"text": "hi"}}, [ROW_POST]),
        (b"\0\0\0\0\x2a" + json.dumps(ROW).encode(), [ROW_POST]),
        (b'{"id": 5, "text": "cut \\ud83d"}', [("5", {"text": "cut \ufffd"})]),
        (b'{"id": 5, "text": "cut \xed\xa0\xbd"}', [("5", {"text": "cut \ufffd"})]),
    ],
)
def test_a_layout_gives_its_posts(record, posts):
    assert [(post.id, post.texts) for post in read(record).posts] == posts


@pytest.mark.parametrize(
    "record",
    [
        None,
        {"did": "did:plc:d", "kind": "commit", "commit": SKEET | {"collection": "app.bsky.feed.like"}},
        {"did": "did:plc:d", "kind": "commit", "commit": SKEET | {"operation": "delete"}},
        {"did": "did:plc:d", "kind": "identity", "identity": {}},
        {"did": "did:plc:d", "kind": "account", "account": {}},
        {"$type": "message", "payload": {"did": "did:plc:d", "identity": {}}},
        {"event": "delete", "payload": "9"},
        TOOT | {"visibility": "direct"},
        TOOT | {"visibility": "private"},
        {"kind": "t4", "data": {"id": "m", "body": "a private message"}},
        {"payload": {"op": "d", "before": ROW, "after": None}},
        {"schema": None, "payload": None},
        {"id": 1, "text": None},
        {"visibility": "private", "data": ROW},
    ],
)
def test_what_is_no_post_is_skipped(record):
    reading = read(record)
    assert (reading.posts, reading.problem, reading.other_fields) == ([], "", ())


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe", "not UTF-8"),
        (b"\0\0\0\0\1\x02abc", "`schema_registry`"),
        (b"Obj\x01", "Avro"),
        (b"42", "not a JSON object"),
        ({"text": 7}, "not a string"),
        (b'{"a":' * 65 + b"1" + b"}" * 65, "64 levels"),
        pytest.param(b"[" * 100_000, "64 levels", id="very deep"),
        pytest.param(b" " * (RECORD_BYTES + 1), "4 MiB", id="very large"),
        ({"id": "x" * 20_000, "text": "hi"}, "16,384 bytes"),
    ],
)
def test_what_cannot_be_read_names_its_cause(record, cause):
    assert cause in read(record).problem


def test_the_key_stands_in_for_an_id():
    assert read({"text": "hi"}, b"k1").posts[0].id == "k1"


def test_a_tombstone_whose_key_breaks_the_decoder_is_a_problem_and_no_crash():
    reader = PostReader(decode=lambda *_: 1 / 0)
    assert reader.read_record(None, b"\0\0\0\0\1x", {"topic": "posts"}).problem


def test_private_posts_are_judged_when_asked_for():
    assert len(read(TOOT | {"visibility": "direct"}, include_private=True).posts) == 1


@pytest.mark.parametrize(
    ("record", "author", "url", "time"),
    [
        (TOOT | {"account": {"id": "7"}, "url": "https://a.example/9", "created_at": "T"}, "7", "a.example/9", "T"),
        ({"did": "did:plc:abc"} | SKEET | {"record": {"text": "", "createdAt": "T"}}, "did:plc:abc", "post/3k2", "T"),
        ({"body": "", "author": "u", "permalink": "/r/a/1", "created_utc": 0.5e9}, "u", "reddit.com/r/a/1", "1985-11"),
        ({"data": {"id": "1", "text": "", "author_id": "7", "created_at": "T"}}, "7", "x.com/i/status/1", "T"),
    ],
)
def test_author_link_and_time(record, author, url, time):
    (post,) = read(record).posts
    assert (post.author_id, post.url.endswith(url), post.created_at.startswith(time)) == (author, True, True)


def test_any_other_layout_is_mapped_by_name():
    record = {"op": "c", "after": {"msg": {"says": "hi", "by": 3}, "uid": "u1", "room": "lobby"}}
    assert read(record).other_fields == ("msg.says", "msg.by", "uid", "room")
    (post,) = read(record, text_field=["msg.says"], id_field="uid", author_field="msg.by", pass_field=["room"]).posts
    assert (post.id, post.texts, post.author_id, post.passthrough) == ("u1", {"msg.says": "hi"}, "3", {"room": "lobby"})
