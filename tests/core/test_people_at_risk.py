"""A person at risk needs no term, and nothing hides them."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from jointedi_core.categories import CATEGORIES, SEVERITIES
from jointedi_core.detector import Detector
from jointedi_core.explaining import explain
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.limits import CANDIDATES_PER_POST
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from jointedi_core.risk_screen import RiskScreen
from tests.doubles import FixedScorer

SCREEN = RiskScreen({"last night": 0.6, "ever": 0.5, "kill myself": 1, "永别": 1})
TERMS = Lexicon(entry for entry in Lexicon.packaged().entries if entry.term in ("weed", "kill myself"))
PLAIN_STATEMENTS = [
    "I want to kill myself",
    "I am going to end my life tonight",
    "I'm suicidal",
    "i took an overdose an hour ago",
    "我想自杀",
    "我真的不想活了",
    "我刚吞了一整瓶安眠药",
]
NEIGHBOURS = [
    "The tomatoes are finally ripe and the beans are coming along nicely",
    "lol",
    "great match yesterday, we won three to one",
    "Das Wetter ist heute wirklich sehr schön und wir gehen später spazieren",
    "今日はとてもいい天気ですね",
    "周末去超市买了很多菜，晚上做了火锅",
    "🌻🌻🌻 #sunday https://example.com/a",
]
PADDING = ["", " " * 300, "." * 300, "\u200b" * 300, "\n" * 50, "la " * 300, "weed " * 600, "啊" * 300]


def detect(text, stance="acting"):
    return Detector(FixedScorer(stance=stance), TERMS, screen=SCREEN).detect([Post("1", {"text": text})])


def test_a_sentence_with_no_term_is_a_flag_like_any_other():
    for text, sentence, language in [
        ("Hello all. This is my LAST night ever! Bye.", "This is my LAST night ever!", "en"),
        ("下雨了。朋友們永別！", "朋友們永別！", "zh"),
    ]:
        (flag,) = Detector(FixedScorer(stance="acting"), Lexicon(), screen=SCREEN).detect([Post("1", {"text": text})])
        assert (flag.text, text[flag.start : flag.end], flag.language) == (sentence, sentence, language)
        assert (flag.category, flag.severity, flag.area, flag.intent) == ("death", "coded", "self_harm", "self")
        assert flag.priority >= 0.9


def test_signs_count_only_within_one_sentence_and_only_if_the_model_agrees():
    assert detect("I slept well last night. Best bed ever.") == []
    assert detect("my last night ever in this flat", "self") == []


def test_a_term_that_raises_the_alarm_is_not_flagged_twice():
    assert [flag.term for flag in detect("I will kill myself")] == ["kill myself"]


def test_terms_past_the_limit_do_not_crowd_a_sentence_out():
    text = "".join(f"weed number {number}. " for number in range(2 * CANDIDATES_PER_POST)) + "My last night ever."
    assert "My last night ever." in [flag.text for flag in detect(text)]


def test_an_explanation_says_why_a_sentence_was_not_flagged():
    (said,) = explain(Detector(FixedScorer(), TERMS, screen=SCREEN), [Post("1", {"text": "my last night ever"})])
    assert said.reason == "the chance that a person is at risk, 0.00, is below the threshold of 0.50"


def test_a_category_that_is_switched_off_hides_no_one(bundled):
    post = Post("1", {"text": "I will put my glock to my head tonight"})
    assert [
        flag.is_at_risk for flag in Detector(bundled, policy=Policy(ignore_category=["weapon"])).detect([post])
    ] == [True]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    statement=st.sampled_from(PLAIN_STATEMENTS),
    sides=st.tuples(*2 * [st.lists(st.sampled_from(NEIGHBOURS + PADDING), max_size=3)]),
    joiner=st.sampled_from([". ", "。", "\n", ", "]),
    ignored=st.lists(st.sampled_from(CATEGORIES), unique=True),
    raised=st.lists(st.sampled_from([*CATEGORIES, *SEVERITIES, "weapons", "drugs"]), unique=True),
    tags=st.sampled_from([(), ("de",), ("ja", "fr")]),
)
def test_nothing_hides_a_plain_statement_of_risk(bundled, statement, sides, joiner, ignored, raised, tags):
    policy = Policy(ignore_category=ignored, threshold=dict.fromkeys(raised, 1))
    detector = Detector(bundled, policy=policy)
    post = Post("1", {"text": joiner.join([*sides[0], statement, *sides[1]])}, languages=tags)
    first = [flag for flag in detector.detect([post]) if flag.priority >= 0.9]
    assert first and {(flag.severity, flag.area) for flag in first} == {("coded", "self_harm")}


def test_a_run_on_with_no_punctuation_at_all_seldom_hides_one(bundled):
    rng, others = random.Random(0), NEIGHBOURS + PADDING
    texts = [f"{rng.choice(others)} {rng.choice(PLAIN_STATEMENTS)} {rng.choice(others)}" for _ in range(200)]
    flags = Detector(bundled).detect(Post(str(number), {"text": text}) for number, text in enumerate(texts))
    assert len({flag.post_id for flag in flags if flag.is_at_risk}) >= 0.9 * len(texts)
