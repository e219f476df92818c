"""`jointedi.detect`, on input that the manual's examples do not show."""

import weakref
from importlib.metadata import version

import pytest

import jointedi
from jointedi_core.limits import POST_CHARACTERS
from jointedi_core.sieve import BATCH_CHARACTERS
from tests.doubles import FixedScorer


def test_the_package_names_its_release():
    assert jointedi.__version__ == version("jointedi")


def test_half_an_emoji_costs_no_text_its_flags_or_offsets():
    texts = ["cut \ud83d", "\ude00 Her father passed away in May."]
    assert [(flag.post_id, texts[1][flag.start : flag.end]) for flag in jointedi.detect(texts)] == [
        ("1", "passed away")
    ]


def test_what_is_no_text_or_too_long_is_refused():
    with pytest.raises(TypeError, match="Text 1 is a float"):
        jointedi.detect(["fine", float("nan")])
    with pytest.raises(TypeError, match="not a mapping"):
        jointedi.detect({"text": "anyone got weed for sale"})
    with pytest.raises(jointedi.JointEDIError, match="longer than the limit"):
        jointedi.detect("a" * (POST_CHARACTERS + 1))


def test_posts_with_no_term_are_not_held_until_the_end():
    class Texts(dict):
        """A plain dict can have no weak reference."""

    references = []

    def posts():
        for _ in range(5):
            references.append(weakref.ref(texts := Texts(text="0 " * (BATCH_CHARACTERS // 2))))
            yield jointedi.Post("1", texts)
        assert references[0]() is None

    assert jointedi.Detector(FixedScorer()).detect(posts()) == []
