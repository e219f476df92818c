import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from statistics import fmean
from string import ascii_lowercase

import pytest

from jointedi_core.adjusting import adjuster as adjusting
from jointedi_core.adjusting import versions
from jointedi_core.adjusting.adjuster import Adjuster, model_in_service
from jointedi_core.adjusting.adjustment import Adjustment, Shift, Subjects, adjusted, shifted
from jointedi_core.adjusting.evidence import Witness, latest_verdicts
from jointedi_core.adjusting.fitting import (
    MOST_ALONE,
    MOST_BY_ALL,
    MOST_BY_ONE_REVIEWER,
    MOST_FOR_A_KIND,
    Evidence,
    fit_adjustment,
)
from jointedi_core.adjusting.versions import Adjustments
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.explaining import explain
from jointedi_core.feedback.records import Erasure
from jointedi_core.intents import AT_RISK, NO_TERM
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import probability
from jointedi_core.models.registry import Registry
from jointedi_core.post import Post
from tests.doubles import FixedScorer, verdict

MODEL = "compact-000000000000"
WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
POST = Post("1", {"text": "weed"})


def rejections(count, reviewers=1, **fields):
    return [Evidence(Subjects("weed"), 3, False, str(n % reviewers), str(n))._replace(**fields) for n in range(count)]


def offset_of(evidence):
    shift = fit_adjustment(MODEL, evidence).shifts.get("weed")
    return shift.offset if shift else 0


def lowering(offset):
    return Adjustment(model=MODEL, shifts={"weed": Shift(offset=offset, coded=1, everyday=9)})


def fixed(**options):
    scorer = FixedScorer(**options)
    scorer.manifest = None
    return scorer


def test_an_offset_grows_with_the_evidence_up_to_a_limit():
    few, more, many = (offset_of(rejections(count, reviewers=8)) for count in (1, 4, 800))
    assert 0 > few > more > many == -MOST_BY_ALL


def test_a_reviewer_moves_a_term_only_a_little_and_less_with_no_one_to_agree():
    assert [offset_of(rejections(200, reviewers)) for reviewers in (1, 2)] == [-MOST_ALONE, -2 * MOST_BY_ONE_REVIEWER]


@pytest.mark.parametrize("shared", ["wording", "author"])
def test_a_wave_counts_as_one_verdict_whoever_judges_it(shared):
    assert -1 < offset_of(rejections(200, reviewers=8, **{shared: "same"})) < 0


@pytest.mark.parametrize("truth", [0, -2])
def test_verdicts_on_flags_alone_give_the_true_offset(truth):
    def flags(rng):
        flagged = [log_odds for _ in range(10_000) if (log_odds := rng.gauss(-1, 3)) > 2]
        answers = [rng.random() < probability(each + truth) for each in flagged]
        return [
            Evidence(Subjects("weed"), *pair, str(n), str(n))
            for n, pair in enumerate(zip(flagged, answers, strict=True))
        ]

    assert fmean(offset_of(flags(random.Random(seed))) for seed in range(5)) == pytest.approx(truth, abs=0.2)


def of_a_kind(terms, reviewers, kind="drugs", is_coded=False):
    uses = product(terms, range(8))
    return [Evidence(Subjects(term, kind), 2, is_coded, str(n % reviewers), f"{term}{n}") for term, n in uses]


@pytest.mark.parametrize(("terms", "reviewers", "moves"), [(6, 4, True), (2, 4, False), (4, 1, False)])
def test_a_kind_of_term_moves_only_on_several_terms_and_reviewers(terms, reviewers, moves):
    shift = fit_adjustment(MODEL, of_a_kind(WORDS[:terms], reviewers)).shifts.get("drugs")
    assert (-MOST_FOR_A_KIND <= shift.offset < -1) if moves else shift is None


@pytest.mark.parametrize("shared", ["wording", "author"])
def test_a_wave_that_holds_several_terms_does_not_move_their_kind(shared):
    wave = [each._replace(case=each.wording[3:], **{shared: "same"}) for each in of_a_kind(WORDS[:4], reviewers=4)]
    assert {name: each.offset for name, each in fit_adjustment(MODEL, wave).shifts.items()} == dict.fromkeys(
        WORDS[:4], -MOST_ALONE
    )


def test_two_rejected_terms_do_not_lower_a_kind_whose_others_are_confirmed():
    shifts = fit_adjustment(MODEL, of_a_kind(WORDS[:2], 4) + of_a_kind(WORDS[2:5], 4, is_coded=True)).shifts
    assert shifts["aaa"].offset < -2
    assert "drugs" not in shifts or shifts["drugs"].offset > 0


def test_a_team_that_confirms_everything_does_not_raise_everything():
    few, many = (
        fit_adjustment(MODEL, [e for term in WORDS[:count] for e in of_a_kind([term], 4, "", is_coded=True)])
        for count in (5, 50)
    )
    assert many.shifts["aaa"].offset < few.shifts["aaa"].offset / 2


def test_a_kind_moves_its_terms_that_had_no_verdict_and_adds_to_their_own():
    shift = Shift(offset=-1, coded=0, everyday=9)
    adjustment = Adjustment(model=MODEL, shifts={"all coded terms of drugs": shift, "weed": shift})
    said = explain(Detector(adjusted(fixed(), adjustment)), [Post("1", {"text": "weed, coke, glock"})], adjustment)
    assert [round(each.score, 2) for each in said] == [0.55, 0.77, 0.9]


def test_a_reported_miss_counts_for_less_than_a_sample():
    missed = {"log_odds": -1, "is_coded": True}
    assert 0 < offset_of(rejections(3, 3, **missed, is_reported_miss=True)) < offset_of(rejections(3, 3, **missed))


def test_a_reviewer_who_contradicts_the_model_everywhere_is_left_out_unless_the_team_agrees():
    def everywhere(*names):
        return [Evidence(Subjects(term), 3, False, name, name) for term in WORDS[:20] for name in names]

    alone, team = fit_adjustment(MODEL, everywhere("ana")), fit_adjustment(MODEL, everywhere("ana", "bo"))
    assert (alone.doubted, alone.shifts, alone.version) == (["ana"], {}, MODEL)
    assert (team.doubted, len(team.shifts)) == ([], 20)


def test_the_gate_refuses_offsets_that_mispredict_other_verdicts():
    def pairs(second):
        return [
            Evidence(Subjects(w), 0.1, said, "ana", f"{w}{n}")
            for w in WORDS[:9]
            for n, said in enumerate((True, second))
        ]

    assert (fit_adjustment(MODEL, pairs(True)).passed, fit_adjustment(MODEL, pairs(False)).passed) == (True, False)


def test_an_offset_changes_its_own_term_and_the_version_and_is_explained():
    detector = Detector(adjusted(fixed(), adjustment := lowering(-3)))
    (flag,) = detector.detect([POST, Post("2", {"text": "coke"})])
    assert (flag.term, flag.score, flag.model_version) == ("coke", 0.9, f"fixed-1+{adjustment.digest}")
    (said,) = explain(detector, [POST], adjustment)
    assert said.reason.endswith("verdicts on weed (1 coded, 9 everyday) lowered its score from 0.90")


def test_no_offset_touches_a_person_at_risk():
    plain, lowered = (Detector(adjusted(fixed(stance=AT_RISK), each)).detect([POST]) for each in (None, lowering(-4)))
    assert plain[0].is_at_risk
    assert [replace(flag, model_version="fixed-1") for flag in lowered] == plain


@pytest.mark.parametrize(("offset", "score"), [(-2, 0.9), (1, 0.96)])
def test_a_use_with_a_faint_sign_of_risk_may_be_raised_and_is_never_lowered(offset, score):
    (occurrence,) = Detector(fixed()).find(POST).occurrences
    (judgement,) = fixed().score([occurrence.candidate])
    doubtful = replace(judgement, stances=(0, 0, 0, 0, 0.95, 0.05))
    assert round(shifted(doubtful.score, lowering(offset).offset_for(occurrence.candidate, doubtful)), 2) == score


WEED = Entry("weed", "en", "substances", "cannabis", "coded", "drugs")
FOR_DRUGS = Adjustment(model=MODEL, shifts={"all coded terms of drugs": Shift(offset=-1, coded=0, everyday=9)})


def test_a_term_whose_second_sense_is_of_self_harm_does_not_move_with_its_kind():
    lexicon = Lexicon([WEED, Entry("weed", "en", "death", "to poison oneself", "coded", "self_harm")])
    (flag,) = Detector(adjusted(fixed(meaning="to poison oneself"), FOR_DRUGS), lexicon).detect([POST])
    assert (flag.area, flag.score) == ("self_harm", 0.9)


def test_verdicts_are_not_said_to_have_moved_a_term_that_is_always_coded():
    detector = Detector(adjusted(fixed(), FOR_DRUGS), Lexicon([replace(WEED, always=True)]))
    (said,) = explain(detector, [POST], FOR_DRUGS)
    assert (said.score, "verdicts" in said.reason) == (1, False)


@pytest.mark.parametrize(("term", "taught"), [(NO_TERM, []), ("that weed", []), ("Weed", ["weed"]), (None, ["weed"])])
def test_a_verdict_teaches_nothing_of_another_term_inside_its_span(term, taught):
    said = verdict(sentence="pull that weed", start=0, text=None, term=term)
    assert [each.term for each in Witness(Detector(fixed())).evidence([said])] == taught


def test_a_decision_on_a_wave_is_one_verdict_and_no_reviewer_crowds_out_another(store, monkeypatch):
    store.add(verdict(f"wave {n}", sentence=f"weed {n}", decision_id="one", reviewer="bo") for n in range(30))
    store.add(verdict(str(n), sentence=f"{n} weed") for n in range(30))
    assert len(latest_verdicts(store.database)) == 31
    monkeypatch.setattr("jointedi_core.adjusting.evidence.RETRAINING_VERDICTS", 3)
    assert [each.post_id for each in latest_verdicts(store.database)] == ["29", "wave 0", "28"]


@pytest.fixture
def registry(tmp_path):
    return Registry(tmp_path)


@pytest.fixture
def adjuster(store, registry, monkeypatch):
    monkeypatch.setattr(adjusting, "load_scorer", lambda _: fixed(version=model_in_service(registry)))
    return Adjuster(store.database, registry, Lexicon.packaged)


def reject(store, numbers, answer="literal"):
    store.add(verdict(str(n), answer, sentence=f"{WORDS[n]} weed", reviewer=f"r{n % 4}") for n in numbers)


def test_verdicts_go_into_service_and_leave_it_when_they_are_erased(store, adjuster, registry):
    reject(store, range(8))
    assert adjuster.is_due()
    refit = adjuster.refit()
    assert (refit.result, refit.fitted.shifts["weed"].everyday, adjuster.is_due()) == ("adjusted", 8, False)
    assert Adjustments(registry).in_service(model_in_service(registry)).version == refit.fitted.version
    reject(store, [8])
    assert adjuster.refit().result == "unchanged"
    store.add(Erasure(erased_at=datetime.now(UTC), post_id=str(n)) for n in range(9))
    assert adjuster.is_due()
    assert adjuster.refit().in_service == model_in_service(registry)


def test_a_refusal_adds_nothing_and_keeps_no_offset_that_has_lost_its_verdicts(store, adjuster, registry, monkeypatch):
    reject(store, range(8))
    adjuster.refit()
    refused = Adjustment(
        model=model_in_service(registry), shifts={"coke": Shift(offset=2, coded=3, everyday=0)}, gain=-1
    )
    monkeypatch.setattr(adjusting, "fit_adjustment", lambda *_: refused)
    assert adjuster.refit() == ("refused", refused, model_in_service(registry))


def test_the_terms_of_self_harm_get_no_offset(store, adjuster):
    said = verdict().model_dump(by_alias=True) | {"start": 0, "end": 3, "text": "kms"}
    store.add(type(verdict()).model_validate(said | {"post_id": word, "sentence": f"kms {word}"}) for word in WORDS[:8])
    assert Detector(fixed()).detect([Post("1", {"text": "kms aaa"})])[0].area == "self_harm"
    assert adjuster.refit().fitted.shifts == {}


def test_a_rollback_stays_until_a_person_resumes(store, adjuster, registry):
    reject(store, range(2))
    first = adjuster.refit().in_service
    reject(store, range(2, 20))
    assert adjuster.refit().in_service != first
    adjustments = Adjustments(registry)
    assert adjustments.roll_back(model_in_service(registry)) == first
    reject(store, range(20, 40))
    assert not adjuster.is_due()
    assert adjuster.refit()[::2] == ("on hold", first)
    assert not adjuster.is_due()
    adjustments.resume()
    assert adjuster.is_due()
    assert adjuster.refit().result == "adjusted"


def test_versions_do_not_pile_up_and_each_day_keeps_its_last(registry, monkeypatch):
    adjustments, start = Adjustments(registry), datetime(2026, 3, 1, tzinfo=UTC)
    times = (start + timedelta(hours=6 * number) for number in range(80))
    monkeypatch.setattr(versions, "datetime", type("Clock", (), {"now": lambda _: next(times)}))
    for number in range(1, 81):
        adjustments.offer(lowering(-number / 100))
    kept = [-adjustments.read(step.version).shifts["weed"].offset for step in adjustments.steps()]
    assert kept == [number / 100 for number in (*range(28, 77, 4), 77, 78, 79, 80)]
    assert len(list((registry.folder / "adjustments").iterdir())) == len(kept) + 1
    assert not adjustments.in_service("compact-111111111111").shifts
    with pytest.raises(JointEDIError, match="has no adjustment"):
        adjustments.read(lowering(-0.01).version)


def test_a_hold_that_ends_between_two_looks_is_followed_by_a_refit(store, adjuster, registry):
    reject(store, range(8))
    before = adjuster.refit().in_service
    Adjustments(registry).hold_at(Adjustment(model=model_in_service(registry)))
    Adjustments(registry).resume()
    assert adjuster.is_due()
    assert (adjuster.refit().in_service, adjuster.is_due()) == (before, False)


def test_offsets_that_were_taken_out_do_not_come_back_with_their_model(registry, monkeypatch):
    adjustments, start = Adjustments(registry), datetime(2026, 3, 1, 23, 59, tzinfo=UTC)
    times = (start + timedelta(minutes=number) for number in range(9))
    monkeypatch.setattr(versions, "datetime", type("Clock", (), {"now": lambda _: next(times)}))
    adjustments.offer(lowering(-1))
    adjustments.offer(Adjustment(model=MODEL))
    for number in range(1, 7):
        adjustments.offer(Adjustment(model="compact-111111111111", shifts=lowering(-number).shifts))
    assert adjustments.in_service(MODEL).version == MODEL
