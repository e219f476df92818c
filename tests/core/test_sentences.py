"""The sentence decides, on a model that says what it is told to."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointedi_core.categories import CATEGORIES
from jointedi_core.detector import Detector
from jointedi_core.intents import STANCES
from jointedi_core.post import Post
from jointedi_core.scorer import Judgement
from jointedi_core.text.direction import Shown
from jointedi_core.text.sentences import sentence_bounds
from tests.doubles import FixedScorer

RAMBLE = "the bus was late again and then it rained all the way up the hill so my shoes are soaked"


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("It rained. ", "Who has weed?", " Call me."),
        ("hello\n", "Dr. Lee says 3.5 g of weed... is a lot!!", "\nbye"),
        ("下雨了。", "谁有weed，私我！", "谢谢"),
        (f"{RAMBLE}, ", "anyone round here got some good weed for sale tonight", f", {RAMBLE}"),
        (
            "今天早上的公交车又迟到了，然后一路都在下雨，",
            "有没有人知道附近哪里能弄到weed",
            "，我的鞋子全都湿透了真是倒霉",
        ),
    ],
)
def test_a_term_is_asked_about_in_its_own_sentence_or_clause(before, sentence, after):
    text = before + sentence + after
    assert text[slice(*sentence_bounds(text, text.index("weed"), text.index("weed") + 4))] == sentence


@given(st.text(" .,!。，\n大a…", max_size=300), st.text(" .,!。，\n大a…", max_size=300))
def test_a_sentence_holds_its_span_and_is_short(before, after):
    left, right = sentence_bounds(f"{before}weed{after}", len(before), len(before) + 4)
    assert left <= len(before) and len(before) + 4 <= right <= left + 250


class ByView(FixedScorer):
    """One answer for the sentence alone, and another wherever a neighbour shows."""

    def __init__(self, alone, wider):
        super().__init__()
        self._answers = alone, wider

    def score(self, candidates):
        self.batches.append(candidates)
        return [self._judgement(*self._answers["garden" in each.before]) for each in candidates]

    def _judgement(self, score, offer):
        stances = tuple({"offer": offer, "mention": 1 - offer}.get(stance, 0) for stance in STANCES)
        return Judgement((score,), (1 / len(CATEGORIES),) * len(CATEGORIES), stances, 0.5, self.version)


def judged(scorer):
    detector = Detector(scorer)
    (judgement,) = detector.score(detector.find(Post("1", {"text": "I like my garden. Got weed."})).occurrences)
    return judgement


def log_odds(share):
    return math.log(share / (1 - share))


def test_neighbours_take_little_away():
    judgement = judged(ByView((0.9, 0.8), (0.001, 0.001)))
    assert log_odds(judgement.score) == pytest.approx(log_odds(0.9) - 0.25, abs=0.01)
    assert log_odds(judgement.intents["offer"]) == pytest.approx(log_odds(0.8) - 0.25, abs=0.01)


def test_neighbours_add_evidence():
    judgement = judged(ByView((0.3, 0.2), (0.99, 0.99)))
    assert (judgement.euphemistic, judgement.intent) == (True, "offer")


def test_neighbours_can_raise_the_score_of_a_person_at_risk_and_cannot_lower_the_risk():
    class AtRisk(ByView):
        def _judgement(self, score, risk):
            stances = tuple({"wishing": risk, "mention": 1 - risk}.get(stance, 0) for stance in STANCES)
            return replace(super()._judgement(score, 0), stances=stances)

    judgement = judged(AtRisk((0.45, 0.9), (0.9, 0.6)))
    assert (judgement.score > 0.7, judgement.risk) == (True, 0.9)


@pytest.mark.parametrize("clear", [(0.001, 0.5), (0.99, 0.99)])
def test_neighbours_are_not_asked_where_the_sentence_is_clear(clear):
    scorer = ByView(clear, (0.5, 0.5))
    assert judged(scorer).score == clear[0]
    assert [[each.before for each in batch] for batch in scorer.batches] == [["Got "]]


def test_text_stored_backwards_is_read_as_it_is_shown_and_flagged_where_it_is_stored():
    scorer, text = FixedScorer(), "so \u202e" + "good weed here"[::-1] + "\u202c ok"
    (flag,) = Detector(scorer).detect([Post("1", {"text": text})])
    assert (flag.term, flag.text, text[flag.start : flag.end]) == ("weed", "deew", "deew")
    assert scorer.batches[0][0].before == "so good "


@given(st.text("abc\u202e\u202c\n", min_size=1, max_size=12))
def test_each_shown_character_is_found_where_it_is_stored(text):
    shown = Shown(text)
    places = [shown.stored_span(at, at + 1)[0] for at in range(len(text))]
    assert sorted(places) == list(range(len(text)))
    assert "".join(text[place] for place in places) == shown.text
