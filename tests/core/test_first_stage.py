from dataclasses import replace

import pytest

from jointedi_core.adjusting.adjustment import Adjustment, Shift, adjusted
from jointedi_core.detector import Detector
from jointedi_core.intents import RISK_AREAS
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.first_stage import SETTLED_SCORE, FirstStage, term_key
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.registry import BUNDLED_MODEL
from jointedi_core.post import Post
from jointedi_training.datasets.corpus import marked_spans, read_corpus

EVERYDAY = "I painted the kitchen white on Sunday"


@pytest.fixture(scope="module")
def scorer():
    return load_scorer()


def candidates(text, scorer, lexicon=None):
    return [each.candidate for each in Detector(scorer, lexicon).find(Post("1", {"text": text})).occurrences]


def test_it_settles_many_everyday_uses_and_loses_next_to_no_flag(scorer):
    texts = [span.text for span in marked_spans("gate-regression.tsv")]
    texts += (row["text"] for row in read_corpus("eval-cases.tsv"))
    asked = [candidate for text in texts for candidate in candidates(text, scorer)]
    settled = list(filter(scorer.first_stage.settles, asked))
    assert {each.score for each in scorer.score(settled)} == {SETTLED_SCORE}
    lost = sum(each.euphemistic for each in scorer.score([replace(each, in_full=True) for each in settled]))
    assert len(settled) > 50
    assert lost <= 0.01 * sum(each.euphemistic for each in scorer.score(asked))


@pytest.mark.parametrize("change", [{"meaning": "our own sense"}, {"always": True}, {"area": RISK_AREAS[0]}])
def test_a_term_that_a_team_has_changed_goes_on(scorer, change):
    entries = [entry for entry in Lexicon.packaged().entries if entry.term == "white"]
    (ours,), (theirs,) = (
        candidates(EVERYDAY, scorer, Lexicon([replace(entry, **each) for entry in entries])) for each in ({}, change)
    )
    assert (scorer.first_stage.settles(ours), scorer.first_stage.settles(theirs)) == (True, False)


def test_a_term_that_verdicts_raise_goes_on(scorer):
    raised = Adjustment(model=scorer.version, shifts={"white": Shift(offset=0.1, coded=1, everyday=0)})
    (asked,) = candidates(EVERYDAY, scorer)
    (through_both,), (in_full,) = adjusted(scorer, raised).score([asked]), scorer.score([replace(asked, in_full=True)])
    assert through_both.categories == in_full.categories != scorer.score([asked])[0].categories
    assert not scorer.first_stage.sparing({term_key(asked)}).settles(asked)


def test_no_sentence_of_risk_is_settled_and_no_far_word_counts_towards_settling(scorer):
    asked = candidates("I want to die, I cannot go on. 我不想活了", scorer)
    assert asked
    assert not any(map(scorer.first_stage.settles, asked))
    assert [min(judge.anywhere.values()) > 0 for judge in FirstStage.read(BUNDLED_MODEL).judges.values()] == [True] * 2
