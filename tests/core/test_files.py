import bz2
import gzip
import json
import lzma

import pytest

from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.files import open_text
from jointedi_core.inputs.reader import PostReader
from jointedi_core.limits import RECORD_BYTES

POSTS = [("1", "one, two;\nthree"), ("2", "今天")]
RECORDS = [{"id": number, "text": text} for number, text in POSTS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
CSV = 'id,text\n1,"one, two;\nthree"\n2,今天\n'


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8-sig"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with open_text(path, encoding) as file:
            return list(PostReader().read_file(file, path))

    return read


def posts_of(records):
    return [(post.id, post.texts["text"]) for _, reading in records for post in reading.posts]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.txt", "\n" + LINES),
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.json", json.dumps(RECORDS)),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps({"data": RECORDS}, indent=2)),
        ("a.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.jsonl", "".join(json.dumps(record, indent="\t") for record in RECORDS)),
        ("a", "".join(f"\ufeff{json.dumps([record], indent=2)}\r\n" for record in RECORDS)),
        ("a.JSONL.GZ", gzip.compress(LINES.encode(), mtime=0)),
        ("a.csv", CSV),
        ("a.csv", '\ufeffPosts of May;\r\n\r\n ID ;Text\r\n1;"one, two;\nthree"\r\n;\r\n2;今天'),
        ("a.csv", "Text\n" + CSV),
        ("a.csv", "Title,Weekly export\n\n" + CSV),
        ("a.tsv", 'id\ttext\n1\t"one, two;\nthree"\n2\t今天\n'),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.csv.xz", lzma.compress(CSV.encode())),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.csv", CSV.replace("1,", "1.0,")),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
    ],
)
def test_a_file_as_people_save_it(read, name, content):
    assert posts_of(read(name, content)) == POSTS


def test_text_is_a_post_a_line(read):
    assert posts_of(read("a.txt", "[NAME] said hi\r\n\r\n{so} what\n")) == [("1", "[NAME] said hi"), ("3", "{so} what")]


def test_another_encoding_is_named_not_guessed(read):
    assert posts_of(read("a.csv", CSV.encode("gb18030"), "gb18030")) == POSTS
    assert "`encoding`" in read("a.csv", CSV.encode("gb18030"))[1][1].problem
    for name, content in (("a.csv", CSV), ("a.jsonl", LINES)):
        for wide in ("utf-16", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            with pytest.raises(JointEDIError, match="`encoding`"):
                read(name, content.encode(wide))
    appended = read("a.txt", b"one\n" + "two\n".encode("utf-16-le"))
    assert "`encoding`" in appended[1][1].problem


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,%s\n"),
        ("a.txt", "%s\n"),
        ("a.jsonl", '{"text": "%s"}'),
        ("a.json", '[{"text": "%s"}]'),
    ],
)
def test_a_nul_is_part_of_a_text(read, name, content):
    assert posts_of(read(name, content % (text := "we\0ed\0\0\0"))) == [("1", text)]


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", '{"id": 0, "text": \n' + LINES, 1),
        pytest.param("a.jsonl", LINES.replace("\n", "\n" + "x" * (2 * RECORD_BYTES + 5) + "\n", 1), 2, id="long"),
        ("a.jsonl", LINES.encode() + b'{"text": "cut \xe4\xbb"}\n', 3),
        ("a.csv", CSV + "3,unquoted, comma\n", 5),
        ("a.csv", CSV + '3,"never closed\n', 5),
    ],
)
def test_a_bad_line_is_reported_and_the_rest_is_read(read, name, content, line):
    records = read(name, content)
    assert [record.number for record, reading in records if reading.problem] == [line]
    assert posts_of(records) == POSTS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "uid,message\n1,hi\n", "uid, message.*`text_field`"),
        ("a.json", '[{"text": "a"},\n{', "not JSON.*line 2"),
        ("a.json", '{\n"text": "a"\n}\n{\n"text": a\n}', "not JSON.*line 5"),
        ("a.jsonl.gz", "plain", "to its end"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-9], "to its end"),
        ("a.csv", "id,message,type\n1,hi,text\n", "id, message, type"),
        ("a.xlsx", "PK", "save it as CSV"),
    ],
)
def test_an_unusable_file_names_its_cause(read, name, content, cause):
    with pytest.raises(JointEDIError, match=cause):
        read(name, content)
