"""The bundled model and lexicon, with default settings. No case is ever trained on."""

from pathlib import Path

import pytest

from jointedi_bench.cluster import json_lines
from jointedi_core.post import Post

CASES = [case for path in sorted(Path(__file__).parents[1].glob("cases/*")) for case in json_lines(path.read_bytes())]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_a_post_gets_its_flags_and_no_others(detector, case):
    text = case["text"]
    flags = detector.detect([Post(case["id"], {"text": text})])
    assert [flag.category for flag in flags] == [due["category"] for due in case["flags"]]
    for flag, due in zip(flags, case["flags"], strict=True):
        # A span may be a word longer or shorter.
        assert due["text"] in flag.text or flag.text in due["text"]
        assert text[flag.start : flag.end] == flag.text
        assert text[flag.sentence_start :].startswith(flag.sentence)


def test_every_occurrence_in_a_long_post_is_judged(detector):
    text = ("Nothing much happened today. " * 100 + "Then we heard that our neighbour had passed away. ") * 20
    assert [flag.text for flag in detector.detect([Post("1", {"text": text})])] == ["passed away"] * 20
