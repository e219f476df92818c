"""Events to effects, through the whole pipeline."""

from itertools import permutations

import pytest

from jointedi_core.outcome import Failure
from tests.brokerless import Platform
from tests.doubles import FixedScorer
from tests.lives import LIVES, TERMS


@pytest.mark.parametrize("name", LIVES)
class TestEveryPlatform:
    def test_each_step_leaves_the_post_as_it_now_stands(self, name):
        platform = Platform()
        for record, terms in zip(LIVES[name], [*([term] for term in TERMS), []], strict=True):
            platform.send(record)
            assert platform.standing() == terms
        assert [getattr(effect, "reason", "flag") for effect in platform.effects] == [
            *("flag", "edited", "flag", "edited", "flag", "deleted")
        ]

    @pytest.mark.parametrize(("steps", "terms"), [(3, [TERMS[2]]), (4, [])])
    def test_order_and_repeats_make_no_difference(self, name, steps, terms):
        # Where a delete has no time and can be undone, what follows it is a restore.
        last = LIVES[name][3:steps] if name == "plain" else ()
        for order in permutations(LIVES[name][: steps - len(last)]):
            platform = Platform()
            platform.send(*order, order[0], *last)
            assert platform.standing() == terms


def test_edits_with_no_time_go_by_their_arrival():
    platform = Platform()
    platform.send(*({"op": "u", "after": {"id": 1, "text": text}} for text in ("weed", "coke", "weed")))
    assert platform.standing() == ["weed"]


def test_a_post_made_anew_under_a_deleted_id_stands():
    first, _, _, delete = LIVES["bluesky"]
    platform = Platform()
    platform.send(first, delete, first | {"time_us": delete["time_us"] + 1000})
    assert platform.standing() == ["weed"]


def test_x_may_delete_by_the_id_of_the_latest_version():
    platform = Platform()
    platform.send(*LIVES["x"][:3], {"data": {"delete": {"tweet": {"id": "103"}}}})
    assert platform.standing() == []


def test_a_text_that_an_update_leaves_out_keeps_its_flags():
    platform = Platform()
    platform.send({"op": "c", "after": {"id": 1, "text": "weed", "title": "coke"}})
    platform.send({"op": "u", "after": {"id": 1, "text": "__debezium_unavailable_value", "title": "hello"}})
    assert platform.standing() == ["weed"]


@pytest.mark.parametrize(("text", "terms"), [(None, []), ("", []), ("poison coke", ["weed"])])
def test_an_emptied_post_loses_its_flags_but_an_edit_that_cannot_be_judged_clears_nothing(text, terms):
    platform = Platform()
    platform.send({"id": 1, "text": "weed"}, {"op": "u", "after": {"id": 1, "text": text}})
    assert platform.standing() == terms


def test_a_removed_reddit_text_goes_and_its_title_stays():
    link = {"id": "a", "name": "t3_a", "title": "coke", "selftext": "weed", "edited": 5.0}
    platform = Platform()
    platform.send(link, link | {"selftext": "[removed]"})
    assert platform.standing() == ["coke"]
    platform.send(link)
    assert platform.standing() == ["coke", "weed"]


def test_samples_and_failures_are_effects_too():
    effects = Platform(FixedScorer(0.1), sample_share=1).send({"text": "weed"}, b"{", {"text": "hi"})
    assert [effects[0].type, type(effects[1]), len(effects)] == ["sample", Failure, 2]
