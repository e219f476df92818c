import io
import random

import pytest

from jointedi_core.discovery.proposal import write_proposals
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.discovery.discover import discover_terms

ENGLISH = (
    ["we smoked a lot of {} and got baked {}", "my dealer sold me a gram of {} {}", "rolled up some {} to smoke {}"],
    ["the {} was on the table {}", "we bought a new {} for the office {}", "she painted the {} green {}"],
    ["weed", "kush", "zibble"],
    ["lamp", "printer", "basket", "ladder"],
    ["today", "again", "last week", "on friday", "with tom", "at home", "after work", "once"],
)
CHINESE = (
    ["他们聚在一起吸食{}被警察抓了{}", "毒贩卖给他两克{}{}", "一抽{}就上瘾{}"],
    ["桌上放着{}{}", "我们给办公室买了{}呢{}", "她把{}刷成绿色{}"],
    ["大麻", "白粉", "嗞噗"],
    ["台灯", "打印机", "篮子", "梯子"],
    ["，唉", "。", "！", "，真的", "，昨天", "，听说", "，又来", "……"],
)


@pytest.mark.parametrize("world", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_made_up_word_in_a_drugs_place_is_proposed_as_a_usable_row(bundled, tmp_path, world):
    drug_talk, small_talk, drugs, things, endings = world
    texts = [
        frame.format(word, ending)
        for frames, words in ((drug_talk, drugs), (small_talk, things))
        for frame in frames
        for word in words
        for ending in endings
    ]
    random.Random(0).shuffle(texts)
    proposals = discover_terms(texts, Lexicon.packaged(), bundled, ["substances"], top=5)
    assert drugs[-1] in [proposal.entry.term for proposal in proposals[:3]]
    assert not {proposal.entry.term for proposal in proposals} & set(drugs[:-1])
    write_proposals(proposals, rows := io.StringIO())
    (tmp_path / "accepted.csv").write_text(rows.getvalue())
    assert Lexicon.packaged().changed_by(tmp_path / "accepted.csv").matcher.find(drugs[-1])
