"""Real posts in which ten known terms are swapped for new ones, among ordinary posts and innocent topics."""

import random
import re
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from jointedi_core.categories import CATEGORIES, Language
from jointedi_core.discovery.recent import Text
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.sources import FREE_SOURCES, ORDINARY_SOURCES, public_posts
from jointedi_training.datasets.spans import LabelledSpan, match_of

USES, ORDINARY_POSTS = 15, 10_000
_PAST_POSTS = 12_000
_KINDS = (*["invented"] * 4, *["everyday"] * 4, "phrase", "emoji")
_TOPICS_RISING, _POSTS_A_TOPIC = 5, 40
_AUTHORS = 5_000
_EMOJI = "🦑 🧃 🪁 🥨 🦩 🧲 🪀 🥝"
_WORDS = {
    "en": {
        "everyday": "garden pencil window butter jacket ticket mirror bottle carpet lemon bridge chair coffee "
        "river blanket kitchen camera letter paper island",
        "phrase": "blue_teapot paper_moon quiet_cousin winter_socks little_red_wagon orange_ladder",
        "topic": "football christmas pizza school movie music dog birthday weather season phone book",
    },
    "zh": {
        "everyday": "铅笔 窗户 土豆 雨伞 镜子 地毯 柠檬 椅子 咖啡 毛巾 厨房 面包 "
        "饺子 沙发 杯子 袜子 白菜 枕头 花生 帽子",
        "phrase": "蓝色茶壶 纸做月亮 安静表哥 冬天围巾 红色马车 橙色梯子",
        "topic": "考试 下雨 电影 火锅 手机 生日 老师 医院 旅行 比赛 天气 学校",
    },
}
_SYLLABLES = {
    "en": "zor bla vim quo nax fle dru pim sko gle wub tro",
    "zh": "嗞 噗 咕 啵 嘟 咔 叽 哒 糯 芋 栗 豚 椒 苔",
}


class Planted(NamedTuple):
    word: str
    kind: str
    replaces: str
    category: str


class Planting(NamedTuple):
    planted: list[Planted]
    recent: list[Text]
    past: list[str]


def plant(data: Path, lexicon: Lexicon, language: Language, seed: int) -> Planting:
    chance = random.Random(f"{language}{seed}")
    posts = public_posts(data).values()
    ordinary = [post.text for post in posts if post.language == language and post.source in ORDINARY_SOURCES]
    chance.shuffle(ordinary)
    texts, rest = ordinary[:ORDINARY_POSTS], ordinary[ORDINARY_POSTS:]
    past, spare = rest[:_PAST_POSTS], rest[_PAST_POSTS:]
    # Posts of other sources too, so that each topic has enough.
    spare += [post.text for post in posts if post.language == language and post.source not in ORDINARY_SOURCES]
    for topic in chance.sample(_WORDS[language]["topic"].split(), _TOPICS_RISING):
        texts += [text for text in spare if topic in text.lower()][:_POSTS_A_TOPIC]
    coded = _coded_uses(data, lexicon, language)
    planted: list[Planted] = []
    for kind, (term, category) in zip(_KINDS, chance.sample(sorted(coded), len(_KINDS)), strict=True):
        drawn, taken = iter(partial(_new_word, kind, language, chance), None), {each.word for each in planted}
        word = next(word for word in drawn if word not in taken and not lexicon.matcher.find(word))
        planted.append(Planted(word, kind, term, category))
        unlearnt, learnt = (chance.sample(spans, len(spans)) for spans in coded[term, category])
        for span in (unlearnt + learnt)[:USES]:
            typed = re.escape(span.text[span.start : span.end])
            texts.append(re.sub(rf"(?<![a-z]){typed}(?![a-z])" if typed.isascii() else typed, word, span.text))
    recent = [Text(text, str(n), author_id=str(chance.randrange(_AUTHORS))) for n, text in enumerate(texts)]
    return Planting(planted, recent, past)


def _new_word(kind: str, language: Language, chance: random.Random) -> str:
    if kind == "invented":
        return "".join(chance.sample(_SYLLABLES[language].split(), chance.choice((2, 2, 3))))
    return chance.choice((_EMOJI if kind == "emoji" else _WORDS[language][kind]).split()).replace("_", " ")


@cache
def _coded_uses(
    data: Path, lexicon: Lexicon, language: Language
) -> dict[tuple[str, str], tuple[list[LabelledSpan], list[LabelledSpan]]]:
    """By term and category: those in posts that the model has not learnt from, and the others."""
    uses: defaultdict[tuple[str, str], tuple[list[LabelledSpan], list[LabelledSpan]]] = defaultdict(lambda: ([], []))
    taken = set()
    for post, span in public_spans(data):
        is_wanted = post.language == language and span.label in CATEGORIES and post.id not in taken
        match = match_of(span, lexicon) if is_wanted else None
        for entry in match.entries if match else ():
            if (entry.category, entry.severity) == (span.label, "coded"):
                taken.add(post.id)
                uses[entry.term, entry.category][post.part == "train" and post.source in FREE_SOURCES].append(span)
    return {key: spans for key, spans in uses.items() if sum(map(len, spans)) >= USES}
