import random

import pytest
import torch

from jointedi_core.categories import CATEGORIES, LANGUAGES
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.intents import STANCES, WISH, intent_of
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import write_term_uses
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.encoding import weights_path
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.loading import load_chosen, load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL, Registry
from jointedi_core.policy import Policy
from jointedi_core.settings import ModelSettings
from jointedi_training.datasets.corpus import marked_spans
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import Judged
from jointedi_training.retraining import retrainer, tuning
from jointedi_training.retraining.gate import at_risk_check, feedback_check, regression_check
from jointedi_training.retraining.report import Report
from jointedi_training.retraining.verdict_split import split_verdicts
from tests.doubles import verdict
from tests.tiny_models import tiny_network

CPU = torch.device("cpu")


def judged(truth, said):
    return [Judged("", true, answer, 0) for true, answer in zip(truth, said, strict=True)]


def test_only_a_gain_beyond_noise_passes():
    truth = ["none"] * 35 + ["death"] * 15
    flags_all = judged(truth, ["death"] * 50)
    assert feedback_check(flags_all, judged(truth, truth)).passed
    assert not feedback_check(flags_all, flags_all).passed
    assert not feedback_check(flags_all, judged(truth, ["none"] * 3 + ["death"] * 47)).passed
    assert feedback_check(flags_all[:35], judged(truth, truth)[:35]).passed


def test_always_giving_the_commoner_answer_or_guessing_is_no_gain():
    truth, rng = ["none"] * 35 + ["death"] * 15, random.Random(0)
    flags_all = judged(truth, ["death"] * 50)
    assert not feedback_check(flags_all, judged(truth, ["none"] * 50)).passed
    assert sum(feedback_check(flags_all, judged(truth, rng.sample(truth, 50))).passed for _ in range(300)) <= 3


@pytest.mark.parametrize(("lost", "passed"), [(2, True), (8, False)])
def test_a_category_may_lose_no_more_than_noise(lost, passed):
    truth = ["weapon"] * 50 + ["death"] * 500
    before, after = truth[:50] + ["none"] * 500, ["none"] * lost + truth[lost:]
    check = regression_check(judged(truth, before), judged(truth, after))
    assert (check.passed, "weapon" in check.reason) == (passed, not passed)


def test_no_sentence_is_on_both_sides_and_disputed_ones_are_on_neither():
    verdicts = [verdict(str(post), sentence=f"weed number {post % 150}") for post in range(200)]
    verdicts.append(verdict("other", "euphemistic", sentence="weed number 149"))
    split = split_verdicts(verdicts, Lexicon.packaged())
    train = [example.candidate.term + example.candidate.after for example in split.train]
    assert sorted(train + [span.text for span in split.held_out]) == sorted(f"weed number {n}" for n in range(149))
    assert 25 < len(split.held_out) < 75


def intents(truth, said):
    return [
        Judged("", "death", "death", 1, frozenset({true}), intent_of(answer), answer == WISH)
        for true, answer in zip(truth, said, strict=True)
    ]


def test_a_gain_in_intent_alone_passes_and_a_loss_in_it_fails():
    truth = ["offer"] * 25 + ["mention"] * 25
    right, all_offers = intents(truth, truth), intents(truth, ["offer"] * 50)
    assert feedback_check(all_offers, right).passed
    assert not feedback_check(all_offers, intents(truth, ["mention"] * 50)).passed
    assert "intent mention" in regression_check(right, all_offers).reason


@pytest.mark.parametrize(("lost", "passed"), [(2, True), (3, False)])
def test_people_at_risk_may_not_be_lost_even_within_noise(lost, passed):
    truth = [WISH] * 100
    before, after = intents(truth, truth), intents(truth, ["self"] * lost + truth[lost:])
    assert (at_risk_check(before, after).passed, regression_check(before, after).passed) == (passed, True)


def test_the_gates_sentences_cover_every_category_and_stance():
    spans = marked_spans("gate-regression.tsv") + marked_spans("gate-intent.tsv")
    assert {span.label for span in spans} == {"none", *CATEGORIES}
    assert {stance for span in spans for stance in span.stances} == set(STANCES) - {"reporting_danger"}


@pytest.mark.slow
def test_tuning_learns_an_intent_from_verdicts_and_leaves_the_other_language_alone(store, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_REPLAYED", 100)
    sentences = [f"weed for the raid, {number} gold, whisper me" for number in range(40)]
    store.add(verdict(text, "euphemistic", sentence=text, intent="Attack") for text in sentences)
    split = split_verdicts(store.agreed(100), Lexicon.packaged())
    tuning.tune(BUNDLED_MODEL, split.train, tuning.draw_replay(split.train), tmp_path / "tuned", CPU, print)
    before, after = (Detector(load_scorer(folder)) for folder in (BUNDLED_MODEL, tmp_path / "tuned"))
    assert "attack" not in {row.intent for row in judge_spans(before, split.held_out)}
    assert {row.intent for row in judge_spans(after, split.held_out)} == {"attack"}
    assert weights_path(tmp_path / "tuned", "zh").read_bytes() == weights_path(BUNDLED_MODEL, "zh").read_bytes()


def test_a_gain_within_noise_says_how_many_verdicts_would_settle_it():
    def advice(said):
        check = feedback_check(judged(truth, ["death"] * 50), judged(truth, said))
        counts = {"trained_on": 150, "held_out": 50, "replayed": 0}
        return str(Report(candidate="new", parent="old", finished_at=0, checks=[check], **counts)).splitlines()[-1]

    truth, better = ["none"] * 35 + ["death"] * 15, ["none"] * 3 + ["death"] * 47
    assert "about 300 verdicts would show that, where there were 200" in advice(better)
    assert feedback_check(judged(truth * 3, ["death"] * 150), judged(truth * 3, better * 3)).passed
    assert "Nothing here shows" in advice(["death"] * 45 + ["none"] * 5)


def write_tiny_model(folder):
    """It flags nothing, and leans a little towards the intent `mention`."""
    network, encoder = tiny_network(folder.parent, outputs.WIDTH)
    with torch.no_grad():
        network.head.weight *= 0.01
        network.head.bias[outputs.LISTED] = -3
        network.head.bias[outputs.STANCE] = torch.tensor([{"mention": 0.3, "offer": 0}.get(s, -5) for s in STANCES])
    for language in LANGUAGES:
        export_model(network, encoder, folder, language)
    write_term_uses(folder, {})
    Manifest(format_version=3, architecture="compact", parent="bert", window=8).write(folder)
    return folder


@pytest.mark.slow
def test_a_run_promotes_only_what_the_gate_passes(store, tmp_path, monkeypatch):
    """The real training and the real gate, on a tiny model. `make feedback-drill` shows that the bundled one learns."""
    monkeypatch.setattr(tuning, "_REPLAYED", 500)
    registry = Registry(tmp_path)
    registry.promote(tiny := registry.add(write_tiny_model(tmp_path / "tiny")))
    trainer = retrainer.Retrainer(store, registry, Policy(), "cpu")
    with pytest.raises(JointEDIError, match=r"too few agreed verdicts on terms \(0\)"):
        trainer.run(Lexicon.packaged(), promote=True)

    def review(intent, minute):
        said = {"intent": intent, "minute": minute}
        store.add(verdict(str(n), "euphemistic", sentence=f"weed {'zq' * 8} {n}", **said) for n in range(60))

    review("mention", 0)
    assert [trainer.is_due(60, 1), trainer.is_due(61, 1), trainer.is_due(61, 1e-9)] == [True, False, True]
    refused = trainer.run(Lexicon.packaged(), promote=True)
    assert (refused.passed, refused.parent, registry.in_service()) == (False, tiny, tiny)
    assert Report.read(registry, refused.candidate) == refused
    assert load_chosen(ModelSettings(state_dir=tmp_path, model=refused.candidate)).version == refused.candidate
    assert not trainer.is_due(1, 1e-9)

    review("offer", 1)
    passed = trainer.run(Lexicon.packaged(), promote=True)
    assert passed.passed, str(passed)
    assert registry.in_service() == passed.candidate != tiny
    assert Manifest.read(registry.folder_of(passed.candidate)).parent == tiny
    assert registry.find(refused.candidate) is None
