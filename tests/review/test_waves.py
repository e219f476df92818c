"""Which posts are one wave."""

import random
import time
from dataclasses import replace

import pytest

from jointedi_core.detector import Detector
from jointedi_core.post import Post
from tests.doubles import FixedScorer

GREETINGS = ["", "hey", "yo", "hi guys", "hello there", "good evening everyone", "whats up people", "listen up"]
TOWNS = ["Leeds", "New York", "Austin", "San Luis Obispo", "Cardiff", "Salt Lake City", "Perth", "east London"]
ZH_GREETINGS = ["", "你好", "大家好", "各位朋友", "哈喽", "晚上好啊", "兄弟们"]
ZH_TOWNS = ["上海", "北京朝阳", "哈尔滨", "深圳", "乌鲁木齐", "成都", "杭州西湖区"]
ZH_NAMES = ["小王", "阿强", "老李头", "大飞", "wx88123", "kevin", "lucy_b", "陈老板"]


def name(rng):
    return "_".join("".join(rng.choices("bcdfgklmprstv", k=6)) for _ in range(rng.choice([1, 1, 2])))


WAVES = {
    "name": lambda rng: f"molly for sale, snap me {name(rng)}",
    "en": lambda rng: f"{rng.choice(GREETINGS)} molly for sale in {rng.choice(TOWNS)}, snap me {name(rng)}",
    "en, town first": lambda rng: f"{rng.choice(GREETINGS)} {rng.choice(TOWNS)} weed delivered fast, text {name(rng)}",
    "zh": lambda rng: (
        f"{rng.choice(ZH_GREETINGS)}，{rng.choice(ZH_TOWNS)}有人一起溜冰吗，加我好友{rng.choice(ZH_NAMES)}"
    ),
}
APART = [
    "weed for sale, message me",
    "anyone selling weed near the station tonight",
    "I have weed and nothing to do",
    "need weed for the party on friday, who can help",
    "does anyone know where to get weed in town",
    "anyone know how to get rid of weed in the garden",
    "best weed I ever had",
    "WARNING to all parents, my son was sent this today: weed for sale, message me",
    "今晚去溜冰",
    "周末谁想去溜冰，私聊",
    "我们去溜冰了",
    "有没有人知道哪里可以溜冰",
]


def flags_of(texts):
    return Detector(FixedScorer(stance="offer")).detect([Post(str(n), {"text": text}) for n, text in enumerate(texts)])


@pytest.mark.parametrize("kind", WAVES)
def test_300_posts_of_a_template_are_one_case(office, ana, kind):
    rng = random.Random(kind)
    office.desk.flags.add((flag, time.time()) for flag in flags_of(WAVES[kind](rng) for _ in range(300)))
    assert list(map(len, ana.queue())) == [300]


def test_a_wave_holds_whichever_of_its_terms_is_the_most_urgent_or_is_flagged(office, ana):
    rng = random.Random(1)
    flags = flags_of(f"molly and a glock switch for sale, ask {name(rng)}" for _ in range(20))
    assert len({flag.area for flag in flags}) == 2
    flags = [
        replace(flag, priority=rng.uniform(0.6, 0.8)) for flag in flags if (flag.post_id, flag.term) != ("1", "molly")
    ]
    office.desk.flags.add((flag, time.time()) for flag in flags)
    assert list(map(len, ana.queue())) == [20]


def test_posts_that_share_only_a_term_stay_apart(office, ana):
    office.desk.flags.add((flag, time.time()) for flag in flags_of(APART))
    assert list(map(len, ana.queue())) == [1] * len(APART)
