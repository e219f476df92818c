"""Cases and posts as the page shows them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from jointedi_agents.review.flags import posted_at
from jointedi_core.context import may_go_on
from jointedi_core.explaining import Explanation
from jointedi_core.feedback.database import Database
from jointedi_core.feedback.records import Feedback
from jointedi_core.flag import Flag
from jointedi_core.post import Post
from jointedi_core.stored import stored_flag

_OF_A_FLAG = (
    "type",
    "text",
    "term",
    "meaning",
    "category",
    "area",
    "severity",
    "intent",
    "priority",
    "score",
    "field",
    "start",
)
_AUTHORS_FLAGS = 50
_OPENING_CHARACTERS = 200
_STANDING_ACTION = """SELECT nullif(json_extract(record, '$.action'), 'withdrawn') FROM post_decisions
    WHERE post_id = ? ORDER BY number DESC LIMIT 1"""


class Passage(TypedDict):
    """A stretch of one field. Offsets count code points from the field's start."""

    post_id: str
    field: str
    start: int
    text: str
    marks: list[tuple[int, int]]
    may_go_on: bool


def case_card(database: Database, case_id: int, flags: Mapping[int, Flag]) -> dict[str, Any]:
    by_post: defaultdict[str, dict[int, Flag]] = defaultdict(dict)
    for number, flag in flags.items():
        by_post[flag.post_id][number] = flag
    is_wave = database.value("SELECT is_wave FROM cases WHERE case_id = ?", case_id)
    sql = "SELECT post_id, deleted FROM flags WHERE case_id = ? AND waiting = 1 AND deleted IS NOT NULL"
    deleted = dict(database.query(sql, case_id))
    return {
        "id": case_id,
        "at_risk": any(flag.is_at_risk for flag in flags.values()),
        "kind": "post" if len(by_post) == 1 else "wave" if is_wave else "run",
        "since": database.value("SELECT min(since) FROM queue WHERE case_id = ?", case_id),
        "posts": [
            post_card(each) | {"deleted": deleted.get(post_id), "decided": database.value(_STANDING_ACTION, post_id)}
            for post_id, each in by_post.items()
        ],
    }


def post_card(flags: Mapping[int, Flag], whole: Post | None = None) -> dict[str, Any]:
    """The flags are of one post. Those that `whole` does not bear out are shown in the words that they quote."""
    first = next(iter(flags.values()))
    in_order = sorted(flags.items(), key=lambda each: (each[1].field != "title", each[1].field, each[1].start))
    quoted = [flag for _, flag in in_order if not (whole and flag.is_quoted_from(whole))]
    marked = [flag for _, flag in in_order if flag not in quoted]
    fields = [
        _passage(first.post_id, field, 0, text, [(flag.start, flag.end) for flag in marked if flag.field == field])
        for field, text in (whole.texts.items() if whole else ())
    ]
    return {
        **{name: getattr(first, name) for name in ("post_id", "author_id", "url", "created_at", "language")},
        "posted_at": posted_at(first, 0) or None,
        "cut_short": first.cut_short,
        "passed": dict(first.passthrough) if whole else {},
        "passages": fields + _joined(quoted),
        "flags": [{"number": n, **{name: getattr(flag, name) for name in _OF_A_FLAG}} for n, flag in in_order],
    }


def unflagged_fields(post: Post, flags: Iterable[Flag]) -> list[Passage]:
    """How each field begins that no flag quotes, such as a title."""
    quoted = {flag.field for flag in flags}
    openings = []
    for field, text in post.texts.items():
        if field not in quoted:
            openings.append(opening := _passage(post.id, field, 0, text[:_OPENING_CHARACTERS], []))
            opening["may_go_on"] = len(text) > _OPENING_CHARACTERS
    return openings


def passage_of(record: Flag | Feedback | Explanation) -> Passage:
    passage = _passage(
        record.post_id, record.field, record.sentence_start, record.sentence, [(record.start, record.end)]
    )
    passage["may_go_on"] = may_go_on(record.sentence[record.end - record.sentence_start :])
    return passage


def authors_other_flags(database: Database, flag: Flag) -> list[dict[str, Any]]:
    """The latest, each with what was said of it."""
    rows = database.query(
        """SELECT record, posted_at, (SELECT group_concat(DISTINCT verdict) FROM answers WHERE span = flags.span)
        FROM posts CROSS JOIN flags USING (post_id) WHERE author_id = ? AND post_id != ? AND type = 'flag'
        ORDER BY posted_at DESC LIMIT ?""",
        *(flag.author_id, flag.post_id, _AUTHORS_FLAGS),
    )
    return [
        {"post_id": other.post_id, "posted_at": when, "passage": passage_of(other), "meaning": other.meaning}
        | {"verdicts": said.split(",") if said else []}
        for other, when, said in ((stored_flag(record), when, said) for record, when, said in rows)
    ]


def _passage(post_id: str, field: str, start: int, text: str, marks: list[tuple[int, int]]) -> Passage:
    return Passage(post_id=post_id, field=field, start=start, text=text, marks=marks, may_go_on=False)


def _joined(flags: list[Flag]) -> list[Passage]:
    """Flags near one another quote the same words, which are shown once."""
    passages: list[Passage] = []
    for passage in map(passage_of, flags):
        last = passages[-1] if passages and passages[-1]["field"] == passage["field"] else None
        skip = passage["start"] - last["start"] if last else -1
        if last and 0 <= skip <= len(last["text"]) and passage["text"].startswith(last["text"][skip:]):
            last["text"] = last["text"][:skip] + passage["text"]
            last["marks"] += passage["marks"]
            last["may_go_on"] = passage["may_go_on"]
        else:
            passages.append(passage)
    return passages
