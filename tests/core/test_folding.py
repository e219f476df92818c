import re

from hypothesis import given
from hypothesis import strategies as st

from jointedi_core.context import context_bounds
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.text.folding import Folding, fold
from jointedi_core.text.traced import Traced

AWKWARD = st.sampled_from(
    [
        *"ßİﬁ㍿ａ過世女拳*.-_ \n\0\u200b\u0301\uffff👊🏽",
        "w33d",
        "  ",
        "weeeed",
        "put",
        "to sleep",
        "<b>",
        "&shy;",
        "#BigDay",
        "||",
    ]
)
TEXTS = st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=30).map("".join)
DISGUISES = st.sampled_from(
    [
        "weed",
        "W33D",
        "w.e.e.d",
        "ｗｅｅｄ",
        "we\u200bed",
        "we\0ed",
        "w\x1be\x7fe\x9fd",
        "weeeeed",
        "wée\u0301d\u0301",
        "w<i>ee</i>d",
        "we&shy;ed",
        "we||ed",
        "w eed",
    ]
)


@given(TEXTS, DISGUISES, TEXTS)
def test_a_term_maps_back_to_exactly_what_was_typed(before, typed, after):
    text = f"{before} ; {typed} ; {after}"
    start = len(before) + 3
    spans = [(match.start, match.end) for match in Lexicon.packaged().matcher.examine(text).matches]
    assert (start, start + len(typed)) in spans


def test_control_characters_are_dropped_unless_they_are_white_space():
    assert [fold(text) for text in ("we\0ed", "大\x08麻", "a\tb\x1fc\x85d")] == ["weed", "大麻", "a b c d"]


@given(TEXTS)
def test_every_folded_character_comes_from_the_text_in_order(text):
    folded = Folding([text], frozenset({"weed"}))[0]
    spans = [folded.typed_span(index, index + 1) for index in range(len(folded.text))]
    # Only the space that parts a hashtag comes from nowhere.
    assert all(
        0 <= start < end + (kept == " ") <= len(text) + (kept == " ")
        for (start, end), kept in zip(spans, folded.text, strict=True)
    )
    assert [start for start, _ in spans] == sorted(start for start, _ in spans)


@given(st.text("abcx", max_size=30))
def test_a_character_that_no_rewrite_touched_maps_to_itself(text):
    traced = Traced(text).rewrite(re.compile("a+"), lambda _: "").rewrite(re.compile("b"), lambda _: "BBB")
    spans = [traced.source_span(index, index + 1) for index, kept in enumerate(traced.text) if kept == "x"]
    assert spans == [(index, index + 1) for index, typed in enumerate(text) if typed == "x"]


@given(TEXTS, TEXTS, st.integers(1, 40))
def test_the_context_holds_the_span_and_is_bounded(before, after, repeats):
    text = before * repeats + "weed" + after * repeats
    start = len(before) * repeats
    left, right = context_bounds(text, start, start + 4)
    assert 0 <= left <= start < start + 4 <= right <= len(text)
    assert len(text[left:right].encode()) <= 324
