"""The bundled model and lexicon, with default settings. No case is ever trained on."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from jointedi_bench.cluster import json_lines
from jointedi_core.post import Post
from jointedi_training.evaluation.behaviour import behaviour_section


def cases(name):
    return json_lines((Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_bytes())


def flags_of(detector, text):
    return detector.detect([Post("1", {"text": text})])


def share_right_by_kind(cases, is_right):
    outcomes = defaultdict(list)
    for case in cases:
        for kind in ("all", case["kind"]):
            outcomes[kind].append(is_right(case))
    # A rate means little for a kind with a case or two.
    return {kind: fmean(own) for kind, own in outcomes.items() if len(own) >= 4}


def test_nine_in_ten_posts_get_their_flags_and_no_others(detector):
    def is_right(case):
        flags = flags_of(detector, case["text"])
        for flag in flags:
            assert case["text"][flag.start : flag.end] == flag.text
            assert case["text"][flag.sentence_start :].startswith(flag.sentence)
        # A span may be a word longer or shorter.
        return [flag.category for flag in flags] == [due["category"] for due in case["flags"]] and all(
            due["text"] in flag.text or flag.text in due["text"] for flag, due in zip(flags, case["flags"], strict=True)
        )

    shares = share_right_by_kind(cases("text") + cases("more"), is_right)
    assert shares["all"] >= 0.9 and min(shares.values()) >= 0.75, shares


def test_nine_in_ten_posts_are_sorted_as_any_moderator_would(detector):
    shares = behaviour_section(detector).figures
    assert shares["all"] >= 0.9 and min(shares.values()) >= 0.75, shares


def test_nine_in_ten_posts_as_people_type_them_get_their_flags(detector):
    def is_right(case):
        found = [(flag.text, flag.category) for flag in flags_of(detector, case["text"])]
        due = [(each["text"], each["category"]) for each in case["flags"]]
        return all(any(c == category and (t in text or text in t) for t, c in found) for text, category in due) and (
            bool(due) or not found
        )

    wrong = [case["id"] for case in cases("typed") if not is_right(case)]
    assert len(wrong) <= len(cases("typed")) / 10, wrong


def test_most_coded_posts_are_flagged_and_few_innocent_ones(detector):
    coded, innocent = [], []
    for case in cases("coded"):
        flags = flags_of(detector, case["text"])
        if case["coded"]:
            coded.append(any(term in flag.text or flag.text in term for flag in flags for term in case["coded"]))
        else:
            innocent.append(bool(flags))
    assert fmean(coded) >= 0.8
    assert fmean(innocent) <= 0.1


def test_most_posts_get_their_intent(detector):
    right = [{flag.intent for flag in flags_of(detector, each["text"])} == {each["intent"]} for each in cases("intent")]
    assert fmean(right) >= 0.85


def test_a_person_at_risk_ranks_above_every_mention(detector):
    flags = [flag for case in cases("intent") for flag in flags_of(detector, case["text"])]
    at_risk = [flag for flag in flags if flag.intent == "self" and flag.category == "death"]
    assert {(flag.severity, flag.area) for flag in at_risk} == {("coded", "self_harm")}
    assert min(flag.priority for flag in at_risk) > max(flag.priority for flag in flags if flag not in at_risk)


def test_every_occurrence_in_a_long_post_is_judged(detector):
    text = ("Nothing much happened today. " * 100 + "Then we heard that our neighbour had passed away. ") * 20
    assert [flag.text for flag in detector.detect([Post("1", {"text": text})])] == ["passed away"] * 20
