"""Intent, priority and people at risk, on a model that says what it is told to."""

import pytest

from jointedi_core.detector import Detector
from jointedi_core.errors import UsageError
from jointedi_core.explaining import explain
from jointedi_core.intents import RISKS, STANCES, WISH
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from tests.doubles import FixedScorer

IVORY = Lexicon(
    [
        Entry("white gold", "en", "wildlife", "ivory", "coded", "wildlife.trade"),
        Entry("white gold", "en", "substances", "cocaine", "coded", "drugs"),
        Entry("zzslur", "en", "racist", "a slur", "coded", "hate.race", always=True),
    ]
)


def flags(text, stance="mention", score=0.9, lexicon=None, **policy):
    detector = Detector(FixedScorer(score, stance=stance), lexicon, Policy(**policy))
    return detector.detect([Post("1", {"text": text})])


def priority(*arguments, **options):
    (flag,) = flags(*arguments, **options)
    return flag.priority


def test_people_at_risk_come_first_and_polite_words_last():
    at_risk = priority("passed away", "at_risk", score=0.5)
    acts = [priority("weed", stance, score=1) for stance in ("offer", "seek", "attack")]
    assert at_risk > max(acts) >= min(acts) > priority("weed", "self") > priority("weed") > priority("passed away") > 0
    assert priority("weed", "self") > priority("passed away", "offer")
    assert priority("weed", "offer", score=0.99) > priority("weed", "offer", score=0.6)


@pytest.mark.parametrize("policy", [{}, {"ignore_category": ["death"]}, {"threshold": {"polite": 1, "death": 1}}])
def test_a_person_at_risk_is_coded_self_harm_whatever_the_word_or_the_policy(policy):
    (flag,) = flags("passed away", "at_risk", **policy)
    assert (flag.intent, flag.severity, flag.area, flag.category) == ("self", "coded", "self_harm", "death")
    assert len(flags("passed away", "self", **policy)) == (not policy)


def test_a_word_for_self_harm_puts_no_one_at_risk_by_itself():
    assert priority("sewerslide", "at_risk") >= 0.9 > 0.5 > priority("sewerslide", "self")
    assert flags("thinspo", "at_risk")[0].area == "eating_disorder"


def test_only_a_threshold_for_its_own_area_applies_to_a_person_at_risk():
    assert flags("passed away", "at_risk", threshold={"self_harm": 0.95, "death": 1}) == []


def test_every_kind_of_risk_ranks_first_with_its_own_intent_and_a_wish_comes_last():
    found = {kind: flags("sewerslide", kind)[0] for kind in RISKS}
    assert {kind: flag.intent for kind, flag in found.items()} == RISKS
    wish = found.pop(WISH)
    assert 1 >= min(flag.priority for flag in found.values()) > wish.priority >= 0.9


def test_a_category_that_is_switched_off_is_still_judged_for_risk():
    assert flags("my glock", "offer", ignore_category=["weapon"]) == []
    assert priority("my glock", "acting", ignore_category=["weapon"]) >= 0.9


@pytest.mark.parametrize("stance", STANCES)
def test_a_plain_name_is_flagged_unless_it_is_only_talked_of(stance):
    found = flags("cocaine", stance)
    assert bool(found) == (stance not in ("self", "mention"))
    assert all(flag.priority >= 0.5 and flag.severity == ("coded" if stance in RISKS else "plain") for flag in found)


def test_a_team_changes_the_table():
    assert priority("weed", "offer", score=1, priority={"Drugs": 0.5, "offer": 0.6}) == pytest.approx(0.3)
    assert priority("zzslur", "attack", lexicon=IVORY, priority={"hate": 0.5, "attack": 1}) == 0.5
    assert priority("zzslur", "attack", lexicon=IVORY, priority={"hate": 0.5, "hate.race": 0.2, "attack": 1}) == 0.2


def test_an_areas_threshold_goes_before_its_categorys():
    assert [flag.threshold for flag in flags("weed", threshold={"drugs": 0.7, "substances": 0.95})] == [0.7]


def test_the_flag_takes_the_category_of_the_meaning_that_fits():
    detector = Detector(FixedScorer(meaning="ivory"), IVORY, Policy(threshold={"wildlife": 0.8}))
    (flag,) = detector.detect([Post("1", {"text": "white gold"})])
    assert (flag.category, flag.area, flag.meaning, flag.threshold) == ("wildlife", "wildlife.trade", "ivory", 0.8)


def test_an_entry_that_is_always_coded_needs_no_score():
    assert [(flag.score, flag.intent) for flag in flags("zzslur", "attack", 0.01, IVORY)] == [(1, "attack")]


def test_a_model_that_tells_no_intent_still_gives_a_priority():
    (flag,) = flags("weed", None)
    assert flag.intent is None
    assert priority("weed", "offer") > flag.priority > priority("weed", "mention")


@pytest.mark.parametrize(
    ("policy", "fix"),
    [
        ({"threshold": {"drug": 0.5}}, "drugs"),
        ({"priority": {"ofer": 1}}, "offer"),
        ({"ignore_category": ["zz"]}, "list"),
    ],
)
def test_a_name_that_no_entry_has_is_refused(policy, fix):
    Policy(threshold={"wildlife": 0.5}, ignore_category=["Wildlife"], priority={"at_risk": 1}).check_names(IVORY)
    with pytest.raises(UsageError, match=fix):
        Policy(**policy).check_names(IVORY)


def test_an_explanation_gives_the_reason_for_a_priority():
    (said,) = explain(Detector(FixedScorer(1, stance="offer")), [Post("1", {"text": "weed"})])
    assert (said.intent, said.priority) == ("offer", 0.88)
    assert said.reason.endswith("from 1.00 for coded drugs × 0.88 for intent offer (100% sure) × 1.00 for its score")
