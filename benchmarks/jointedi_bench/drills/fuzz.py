"""`make fuzz`: coverage-guided fuzzing of the record reader and the folding."""

import contextlib
import io
import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jointedi_core.errors import OUR_FAULT, JointEDIError
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.settings import MappingSettings

_KEYS = """id text title body selftext content spoiler_text reblog account visibility media_attachments description poll
options did kind commit operation collection rkey record embed media images alt $type payload event stream schema op
before after source specversion data data_base64 note_tweet edit_history_tweet_ids children permalink created_utc url
author time""".split()  # noqa: SIM905
_WORDS = """commit create update app.bsky.feed.post t1 t3 t4 Listing c u d direct / <p>a</p> &amp; &#xD800; e30= {} {
\ud83d""".split()  # noqa: SIM905
_BYTES = (b'"', b"\\", b"{", b"[", b",", b"\0", b"\xff", b"\r", b"\n", b"\\ud83d", b"9" * 25, b"\xed\xa0\xbd", b";")
_PIECES = (
    *" \n.-_*@$!013,'/:#&;",
    "\u200b",
    "\u0301",
    "\ufe0f",
    "\uffff",
    "İ",
    "ﬁ",
    "ﷺ",
    "е",
    "👊",
    "👩",
    "女",
    "過",
    "quan",
)
_READERS = (
    PostReader(),
    PostReader(MappingSettings(text_field=["data.*", "body"], id_field="abs(id)", pass_field=["@"])),
)


def _value(rng: random.Random, depth: int) -> Any:
    roll = rng.random()
    if depth and roll < 0.5:
        return {rng.choice(_KEYS): _value(rng, depth - 1) for _ in range(rng.randrange(8))}
    if depth and roll < 0.6:
        return [_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if depth and roll < 0.65:
        return json.dumps(_value(rng, depth - 1))
    return rng.choice([None, True, 0, -1.5, 1e400, float("nan"), 2**64, -(2**63) - 1, "", *_WORDS])


def fuzz_reader(rng: random.Random) -> None:
    record = bytearray(json.dumps({rng.choice(_KEYS): _value(rng, 3) for _ in range(rng.randrange(7))}).encode())
    while rng.random() < 0.35:
        at = rng.randrange(len(record) + 1)
        record[at : at + rng.randrange(3)] = rng.choice(_BYTES) * rng.choice((1, 1, 1, 70, 3000))
    reader = rng.choice(_READERS)
    reading = reader.read_record(
        bytes(record), rng.choice((None, b"\xff")), {"topic": "posts", "partition": 0, "offset": 0}
    )
    for post in reading.posts:
        # Each must be fit to send on.
        "".join([post.id, *post.texts, *post.texts.values()]).encode()
    if reading.problem.encode().startswith(OUR_FAULT.encode()):
        raise AssertionError(f"{reading.problem}: {record!r}")
    name = rng.choice(("a.json", "a.jsonl", "a.csv", "a.txt"))
    content = "id,text,body\n" * (name == "a.csv" and rng.random() < 0.8) + record.decode(errors="replace")
    with contextlib.suppress(JointEDIError):
        list(reader.read_file(io.StringIO(content, newline=""), Path(name)))


def fuzz_folding(rng: random.Random) -> None:
    lexicon = Lexicon.packaged()
    parts = [rng.choice(lexicon.entries).term + rng.choice(("", " ")) for _ in range(rng.randrange(6))]
    characters = list("".join(parts))
    while rng.random() < 0.85:
        anything = chr(rng.choice((rng.randrange(0xD800), rng.randrange(0xE000, 0x20000))))
        piece = "".join(rng.choices((*_PIECES, anything, *characters[:9]), k=rng.randint(1, 2)))
        characters.insert(rng.randint(0, len(characters)), piece * rng.choices((1, 3, 300), (90, 9, 1))[0])
    text = "".join(characters)
    for match in lexicon.matcher.examine(text).matches:
        if not 0 <= match.start < match.end <= len(text):
            raise AssertionError(f"{match.start} to {match.end} is no span of {text!r}")
        match.question(text).in_sentence()


TARGETS: dict[str, Callable[[random.Random], None]] = {"reader": fuzz_reader, "folding": fuzz_folding}


class _Guided(random.Random):
    """Takes its choices from the fuzzer's bytes. Once they run out, each chance fails, which ends every loop."""

    def __init__(self, data: bytes) -> None:
        self._bytes = io.BytesIO(data)

    def random(self) -> float:
        return (255 - self.getrandbits(8)) / 256

    def getrandbits(self, count: int) -> int:
        return int.from_bytes(self._bytes.read(-(-count // 8))) % 2**count


def main() -> None:
    """The first argument is a target's name. The others are libFuzzer's, such as a file that it saved."""
    import atheris

    target = TARGETS[sys.argv.pop(1)]
    atheris.instrument_all()
    atheris.Setup(sys.argv, lambda data: target(_Guided(data)))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
