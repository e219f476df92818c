import numpy as np
import pytest

from jointedi_core.detector import Detector
from jointedi_core.intents import STANCES
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate
from jointedi_training.calibration import FALSE_FLAGS, CalibrationRows, calibrate
from jointedi_training.datasets.dev_posts import DevPost
from jointedi_training.datasets.example import Example
from jointedi_training.evaluation import metrics
from jointedi_training.evaluation.judged import bins_of, judge_examples

TRUTH = ["death", "death", "weapon", "none", "none", "none"]
SAID = ["death", "weapon", "none", "death", "death", "none"]


def test_a_wrong_category_is_a_false_flag_and_a_miss():
    assert metrics.scores(TRUTH, SAID) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert metrics.scores(TRUTH, SAID, joint=False) == pytest.approx((2 / 4, 2 / 3, 4 / 7))


def test_macro_f1_counts_everyday_uses_too():
    assert metrics.detection_macro_f1(TRUTH, SAID) == pytest.approx((4 / 7 + 2 / 5) / 2)


def test_the_interval_narrows_with_more_rows():
    (low, high), (nearer_low, nearer_high) = (metrics.f1_interval(TRUTH * n, SAID * n) for n in (10, 1000))
    assert low < nearer_low < 2 / 7 < nearer_high < high


def test_calibration_error():
    bins = metrics.calibration_bins([0.05, 0.05, 1.0, 0.9], [False, False, True, False])
    assert metrics.calibration_error(bins) == pytest.approx((0.05 + 0.45) / 2)


def test_the_threshold_for_a_precision_treats_ties_alike():
    curve = metrics.precision_recall_curve([0.9, 0.8, 0.8, 0.3], [True, True, False, False])
    assert metrics.point_for_precision(curve, 0.6) == pytest.approx((0.8, 2 / 3, 1))
    assert metrics.point_for_precision(curve, 0.9) == pytest.approx((0.9, 1, 0.5))


class Overconfident(CompactScorer):
    """A candidate's `before` holds its true log-odds."""

    def use_outputs(self, candidates):
        rows = np.zeros((len(candidates), outputs.WIDTH), np.float32)
        rows[:, [outputs.LISTED, outputs.CODED]] = [[3 * float(candidate.before) + 2] for candidate in candidates]
        rows[:, outputs.STANCE.start + STANCES.index("mention")] = 9
        return rows

    def meaning_outputs(self, meanings, language):
        return np.zeros((len(meanings), outputs.WIDTH), np.float32)


def test_the_area_under_the_curve_counts_a_tie_as_half():
    assert metrics.area_under_curve([0.9, 0.5, 0.5, 0.1], [True, True, False, False]) == 3.5 / 4


def test_calibrating_mends_an_overconfident_model():
    rng = np.random.default_rng(0)
    dev = [
        Example(Candidate(str(odds), "x", "", "en", ("dead",)), "death" if rng.logistic() < odds else "none")
        for odds in rng.normal(0, 2, 1500)
    ]
    scorer = Overconfident(lambda _: None, Manifest(architecture="compact", parent="", window=8), {})
    before = metrics.calibration_error(bins_of(judge_examples(scorer, dev)))
    calibrate(scorer, CalibrationRows(dev), Lexicon())
    judged = judge_examples(scorer, dev)
    assert metrics.calibration_error(bins_of(judged)) < 0.05 < before
    assert scorer.manifest.calibration["stream"]["en"].threshold > 0.5

    everyday = [f"{float(example.candidate.before):.3f} x" for example in dev if not example.euphemistic][:200]
    lexicon = Lexicon([Entry("x", "en", "death", "dead", "coded", "death")])
    calibrate(scorer, CalibrationRows(dev, [DevPost(text, "en", []) for text in everyday + ["hi"] * 9800]), lexicon)
    false = Detector(scorer, lexicon).detect(Post("1", {"text": text}) for text in everyday)
    # The threshold is rounded to two digits.
    assert len(false) == pytest.approx(10 * FALSE_FLAGS["en"], abs=2)


def test_the_calibrator_learns_what_a_terms_other_uses_say():
    rng = np.random.default_rng(0)
    shares = {f"term {number}": rng.choice([0.05, 0.95]) for number in range(40)}
    real = [
        Example(
            Candidate(str(rng.normal()), "x", "", "en", ("dead",), "", term),
            "death" if rng.random() < share else "none",
        )
        for term, share in shares.items()
        for _ in range(20)
    ]
    scorer = Overconfident(lambda _: None, Manifest(architecture="compact", parent="", window=8), {})
    calibrate(scorer, CalibrationRows(real, real=real), Lexicon())
    scores = [
        each.score for each in scorer.score([Candidate("0", "x", "", "en", ("dead",), "", term) for term in shares])
    ]
    assert [score > 0.5 for score in scores] == [share > 0.5 for share in shares.values()]
