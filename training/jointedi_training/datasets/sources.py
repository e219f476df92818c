"""The public posts of the data folder: where each is from, and whether the default model may learn from it."""

import csv
import zlib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from jointedi_core.categories import LANGUAGES, Language
from jointedi_training.datasets.jsonl import data_file, read_jsonl

Part = Literal["train", "dev", "test"]
WRITTEN = "written"
OWN = "own"


class Source(NamedTuple):
    name: str
    licence: str
    labelled_by: str


# Only what a company may use. Nothing else trains the default model or chooses its vocabulary.
FREE_SOURCES = {
    WRITTEN: Source("JointEDI's written sentences", "JointEDI's own", "a model"),
    "goemotions": Source("GoEmotions", "Apache-2.0", "a model"),
    "davidson": Source("Davidson et al. 2017", "MIT", "a model"),
    "edos": Source("EDOS, train split", "CC0", "EDOS's annotators (harm), and a model (sense, intent)"),
    "civil": Source("Civil Comments", "CC0", "a model"),
    "whistle": Source("Silent Signals' dog whistle uses", "MIT", "a model"),
    "cold": Source("COLD", "Apache-2.0", "COLD's authors and their model (harm), and a model (sense, intent)"),
    "swsr": Source("SWSR", "MIT", "SWSR's authors (harm), and a model (sense, intent)"),
    OWN: Source("--labels", "not stated", "not stated"),
}
ORDINARY_SOURCES = ("goemotions", "tweeteval", "smp2020", "weibo2018")


class PublicPost(NamedTuple):
    id: str
    text: str
    language: Language
    source: str
    part: Part
    harmful: bool | None = None


def part_of(text: str) -> Part:
    """By a hash of the text, so that a post's part is the same in every file that holds it."""
    tenth = zlib.crc32(text.encode()) % 10
    return "dev" if tenth == 0 else "test" if tenth <= 2 else "train"


@cache
def public_posts(data: Path) -> dict[str, PublicPost]:
    with data_file(data, "open/pool-zh-harmful.tsv").open(encoding="utf-8") as file:
        harm = {row["id"]: row["harmful"].lower() in ("1", "true") for row in csv.DictReader(file, delimiter="\t")}
    posts = [
        PublicPost(row["id"], row["text"], language, row["source"], part_of(row["text"]), harm.get(row["id"]))
        for language in LANGUAGES
        for row in read_jsonl(data, f"stream/pool-{language}.jsonl")
    ]
    for row in read_jsonl(data, "open/edos.jsonl"):
        # EDOS's own dev split is our test, so a tenth of its train split is our dev.
        part: Part = "test" if row["split"] == "dev" else "dev" if part_of(row["text"]) == "dev" else "train"
        posts.append(PublicPost(row["id"], row["text"], "en", "edos", part, row["harmful"]))
    for row in read_jsonl(data, "open/civil-comments.jsonl"):
        posts.append(PublicPost(row["id"], row["text"], "en", "civil", part_of(row["text"])))
    for number, row in enumerate(read_jsonl(data, "dog-whistle-uses.jsonl")):
        posts.append(PublicPost(f"whistle-{number}", row["text"], "en", "whistle", part_of(row["text"])))
    return {post.id: post for post in posts}
