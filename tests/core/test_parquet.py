"""Parquet files of posts, as pandas writes them."""

import pandas
import pytest

from jointedi.cli.post_files import PostSource
from jointedi_core.errors import JointEDIError
from jointedi_core.settings import EncodingSettings, MappingSettings


def posts_in(path, **mapping):
    source = PostSource(path, MappingSettings(**mapping), EncodingSettings())
    return [post for _, reading in source.readable() for post in reading.posts]


def test_its_rows_are_posts_whatever_the_types_of_its_columns(tmp_path):
    columns = {
        "id": [2**62 + 1, 2, 3],
        "text": ["今天", "weed", None],
        # pandas makes floats of a column of numbers with a gap.
        "author_id": [7, None, 9],
        "created_at": pandas.to_datetime(["2026-03-04 10:00:00.000000001"] * 3),
        "more": [{"body": b"raw"}] * 3,
    }
    pandas.DataFrame(columns).to_parquet(path := tmp_path / "Posts.PARQUET")
    assert [(post.id, post.texts, post.author_id, post.created_at) for post in posts_in(path)] == [
        (str(2**62 + 1), {"text": "今天"}, "7", "2026-03-04T10:00:00+00:00"),
        ("2", {"text": "weed"}, None, "2026-03-04T10:00:00+00:00"),
    ]
    assert [list(post.texts.values()) for post in posts_in(path, text_field=["more.body"])] == [["raw"]] * 3


def test_a_damaged_file_is_refused(tmp_path):
    (path := tmp_path / "posts.parquet").write_text("id,text\n1,weed\n")
    with pytest.raises(JointEDIError, match="as Parquet"):
        posts_in(path)
