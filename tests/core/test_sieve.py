"""A batch is matched as each of its posts is alone, and no shortcut hides what the full search would find."""

import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointedi_bench.cluster import json_lines
from jointedi_core.detector import Detector
from jointedi_core.inputs.reader import Reading
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import POST_CHARACTERS
from jointedi_core.pipeline import Pipeline
from jointedi_core.post import Delete, Post
from jointedi_core.risk_screen import PASSING, RiskScreen
from jointedi_core.sieve import BATCH_CHARACTERS
from jointedi_core.text import folding, inline_markup, patterns
from jointedi_core.text.folding import Folding
from jointedi_core.text.tables import OneToOneTable
from tests.doubles import FixedScorer

TEAMS = [
    Entry("glorp - zap", "en", "substances", "a new drug", "coded", "drugs"),
    Entry("$$", "en", "fraud", "stolen money", "coded", "fraud"),
    Entry("蓝鲸饼", "zh", "substances", "a new drug", "coded", "drugs"),
]
# With halves of terms, which must not meet across the border between two texts.
PIECES = [
    *("weed", "we", "ed", "w33d", "w e", "e d", "wеed", "#weedforsale", "weed4sale", "<b>", "&amp;", "ｗｅｅｄ"),
    *("passed", "away", "put", "to sleep", "glorp", "zap", "420", "t.co/", "山乇乇ᗪ", "です", "ich habe das nicht"),
    *("大麻", "ma", "hei", "蓝鲸", "兰京", "過世", "I want to", "die", "kill myself", "我想", "不想活了"),
    *"大麻婚履女1拳🌿👊饼の死$@   。-'\n\0\u202e\u200b\u0301\uffffß",
    *("  ", ". ", "\n\n"),
]


def texts_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


TEXTS = texts_of(PIECES)
FIELDS = st.dictionaries(st.sampled_from(["text", "title"]), TEXTS)
POSTS = st.builds(Post, st.just("1"), FIELDS, languages=st.sampled_from([(), ("de",)]))
READINGS = st.builds(Reading, st.lists(POSTS | st.just(Delete("1")), max_size=2).map(tuple))


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Detector(FixedScorer(), Lexicon([*Lexicon.packaged().entries, *TEAMS])))


def readings_of(*texts):
    return [Reading((Post(str(place), {"text": text}),)) for place, text in enumerate(texts)]


def terms_in(outcomes):
    return [[each.match.entries[0].term for each in outcome.occurrences] for outcome in outcomes]


@settings(max_examples=150)
@given(st.lists(READINGS, max_size=8))
def test_a_record_is_matched_in_a_batch_as_it_is_alone(pipeline, readings):
    assert pipeline.match_all(readings) == list(map(pipeline.match, readings))


def test_the_cases_are_matched_in_one_batch_as_they_are_alone(pipeline):
    files = sorted((Path(__file__).parents[1] / "cases").glob("*.jsonl"))
    readings = readings_of(*(case["text"] for file in files for case in json_lines(file.read_bytes())))
    outcomes = pipeline.match_all(readings)
    assert outcomes == list(map(pipeline.match, readings))
    assert sum(bool(outcome.occurrences) for outcome in outcomes) > len(outcomes) / 2


@pytest.mark.parametrize(
    "halves", [("passed ", "away"), ("co ca", " ine"), ("蓝鲸", "饼"), ("兰京", "bing"), ("$", "$")]
)
def test_no_term_reaches_from_one_post_into_the_next(pipeline, halves):
    first, second, whole = terms_in(pipeline.match_all(readings_of(halves[0].strip(), halves[1], "".join(halves))))
    assert (first, second, len(whole)) == ([], [], 1)


def test_a_record_that_cannot_be_matched_fails_alone(pipeline):
    outcomes = pipeline.match_all(readings_of("weed", "weed \ud83d", "a" * (POST_CHARACTERS + 1), "大麻"))
    assert [bool(outcome.problem) for outcome in outcomes] == [False, True, True, False]
    assert terms_in(outcomes) == [["weed"], [], [], ["大麻"]]


def test_a_term_keeps_its_post_and_place_among_very_long_texts(pipeline):
    chinese, english = "今天很好。" * (BATCH_CHARACTERS // 4), "Fine. " * (POST_CHARACTERS // 7)
    readings = readings_of("weed", f"{chinese}蓝鲸饼", "", f"{english}coke", "w33d")
    outcomes = pipeline.match_all(readings)
    assert [[each.post.texts["text"][each.match.start :] for each in own.occurrences] for own in outcomes] == [
        *(["weed"], ["蓝鲸饼"], [], ["coke"], ["w33d"])
    ]
    assert list(pipeline.match_each(iter(readings))) == outcomes


@given(st.lists(texts_of(["end ", "it ", "all ", "so ", ". ", "想", "死", "了", "。"]), max_size=4))
def test_the_screen_passes_over_no_text_that_has_a_passing_sentence(texts):
    weights = {"end": 0.3, "end it": 0.3, "it all": 0.2, "all": 0.25, "so": 0.15, "想死": 0.6, "死": 0.3, "死了": 0.2}
    screen, folded = RiskScreen(weights), Folding(texts)
    # With no bar, no text is passed over.
    expected = {key: [each for each in own if each[0] >= PASSING] for key, own in screen.scored(folded, 0).items()}
    assert screen.scored(folded, PASSING) == {key: own for key, own in expected.items() if own}


@given(texts_of([*"<>[]/&;#_|~`= \u3164\u2009", "b", "B", "amp", "||", "__", "we", "<b>", "[b]"]))
def test_no_markup_lacks_its_sign(text):
    assert inline_markup._SIGN.search(text) or not inline_markup._UNSEEN.search(text)


@given(texts_of([*".:/@- a1", "www", "WWW.", "http", "://", "com", "co", ".me/", "]("]))
def test_no_link_lacks_its_sign(text):
    assert patterns.LINK._has_sign(text) or not patterns.LINK._pattern.search(text)


def test_every_kind_of_white_space_is_the_sign_of_a_gap():
    spaces = set(filter(str.isspace, map(chr, range(sys.maxunicode + 1)))) - {" "}
    assert all(map(folding._SIGN_OF_A_GAP.match, spaces))


def test_a_long_text_is_translated_as_a_short_one():
    table, text = OneToOneTable(lambda character: chr(ord(character) + 1)), "a\0大\ud83d\ude00🌿\U0010fffe"
    assert table.translate(text * 1000) == table.translate(text) * 1000 == "b\1夨\ud83e\ude01🍀\U0010ffff" * 1000
