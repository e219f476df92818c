from dataclasses import replace

import pytest

from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.matcher import Matcher


def entry(term, language="en", **changes):
    return Entry(term, language, "substances", "a meaning", "coded", "drugs", **changes)


MATCHER = Matcher(
    [
        entry("weed", allow=("weed killer",)),
        entry("pot", inflect="noun"),
        entry("pot head"),
        entry("ass", inflect="no"),
        entry("amp", inflect="no"),
        entry("don", inflect="no"),
        entry("420", inflect="no"),
        entry("unalive"),
        entry("low-income"),
        entry("lay off"),
        entry("put to sleep", forms=("put * to sleep",), inflect="verb"),
        entry("❄️"),
        entry("za"),
        entry("glorp"),
        entry("heat"),
        entry("meth"),
        entry("sugar daddy"),
        replace(entry("cocaine"), severity="plain"),
        replace(entry("冰毒", "zh"), severity="plain"),
        *(entry(term, "zh") for term in ("想死", "K粉", "加v")),
        *(replace(entry(term, "zh"), area="hate.race") for term in ("默", "黑狗", "哥布林", "男铜")),
        *(entry(term, "zh") for term in ("女拳", "大麻", "过世", "溜冰", "黑鬼", "婊子", "婚驴", "hr")),
    ]
)


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Weed, WEED and weed's", ["Weed", "WEED", "weed"]),
        ("tweed spot teapot potter", []),
        ("a pot head and a pot", ["pot head", "pot"]),
        ("a pot-head", ["pot-head"]),
        ("low income, lowincome", ["low income", "lowincome"]),
        ("pot\n\nhead", ["pot"]),
        ("don't", []),
        ("za'atar, za’atar and o'za", []),
        ("the za's gone, pot'll do", ["za", "pot"]),
        ("glorp in stock, glorp ed, gl orp", ["glorp", "glorp", "gl orp"]),
        ("没有一天不想死", ["想死"]),
        ("is he at home, or he\u3164at", ["he\u3164at"]),
        ("we 3 d, we\n\ned", []),
        ("pots potted weeding unalived", ["pots", "weeding", "unalived"]),
        ("they laid 200 workers off", ["laid 200 workers off"]),
        ("(putting the poor dog to sleep)", ["putting the poor dog to sleep"]),
        ("put the poor old dog to sleep", []),
        ("put it down, to sleep", []),
        ("output the dog to sleep", []),
        ("put my pot dealer to sleep", ["put my pot dealer to sleep", "pot"]),
        ("buy weed killer, not weed", ["weed"]),
        ("https://example.org/weed www.pot.example pot.com a@weed.org @weed r/weed", []),
        ("#weed", ["weed"]),
        ("#weedforsale #weed420 #weedqzx #seaweed", ["weed", "weed", "420"]),
        ("fish &amp; chips", []),
        ("见https://example.org/a爷爷过世了", ["过世"]),
        ("@大麻 你好，@user老人过世了", ["过世"]),
        ("抽weed吗", ["weed"]),
        ("ask hr", []),
        ("那些hr啊", ["hr"]),
        ("1,420 or 4200 or 420.5 or 420", ["420"]),
        ("555-420-1234, $420 or 420%", []),
        ("got a w e e d 4 sale", ["w e e d"]),
        ("w33d/p0t or w33d-dealer", ["w33d", "p0t", "w33d"]),
        ("got\u3164weed.dm/text me", ["weed"]),
        ("they laid *off* all, laid👏off", ["laid *off", "laid👏off"]),
        ("出售大麻 烦请私信", ["大麻"]),
        ("@小明你个黑鬼", ["黑鬼"]),
        ("❄️ and ❄", ["❄️", "❄"]),
        ("İİİ ﬁﬁ 👨‍👩‍👧 weed", ["weed"]),
    ],
)
def test_plain_spelling(text, typed):
    assert [text[match.start : match.end] for match in MATCHER.find(text)] == typed


@pytest.mark.parametrize(
    ("typed", "restored"),
    [
        *(
            (typed, "weed")
            for typed in (
                *("w33d", "w.e.e.d", "w-e-e-d", "w e e d", "W_E_E_D", "weeeeed", "wwweeddd", "w**d", "w3.3d"),
                *("wееd", "ｗｅｅｄ", "𝐰𝐞𝐞𝐝", "ᴡᴇᴇᴅ", "ⓦⓔⓔⓓ", "wéèd", "we\u200bed", "w̶e̶e̶d̶"),
            )
        ),
        *(
            (typed, "weed")
            for typed in (
                *(
                    "w ee d",
                    "We Ed",
                    "we. ed",
                    "w3 3d",
                    "w♥e♥e♥d",
                    "w】【e】【e】【d",
                    "w\u3164ee\u2800d",
                    "⒲⒠⒠⒟",
                    "🅦🅔🅔🅓",
                ),
                *(
                    "山乇乇ᗪ",
                    "₩ɆɆĐ",
                    "ฬєє๔",
                    "ᏇᏋᏋᎴ",
                    "ꅏꍟꍟꀸ",
                    "ᗯᗴᗴᗪ",
                    "ωєє∂",
                    "աɛɛɖ",
                    "ЩΣΣD",
                    "pǝǝʍ",
                    "bɘɘw",
                    "wɛed",
                ),
            )
        ),
        ("co ca i ne", "cocaine"),
        ("su gar da ddy", "sugar daddy"),
        ("p\u3164ot", "pot"),
        ("K 粉", "k粉"),
        ("加 V", "加v"),
        ("k*粉", "k粉"),
        ("冰du", "冰毒"),
        ("黑够", "黑狗"),
        ("个布林", "哥布林"),
        ("末", "默"),
        ("p0t", "pot"),
        ("a$$", "ass"),
        ("un@l!ve", "unalive"),
        ("una1ived", "unalived"),
        ("un-alive", "unalive"),
        ("過世", "过世"),
        ("女*拳", "女拳"),
        ("女 拳", "女拳"),
        ("哥，布，林", "哥布林"),
        ("女quan", "女拳"),
        ("nvquan", "女拳"),
        ("nü拳", "女拳"),
        ("女👊", "女拳"),
        ("黑👻", "黑鬼"),
        ("黑轨", "黑鬼"),
        ("昏铝", "婚驴"),
        ("非轨", "黑鬼"),
        ("⌚子", "婊子"),
    ],
)
def test_disguises_are_restored(typed, restored):
    before = "so " if restored.isascii() else "那些"
    (match,) = MATCHER.find(f"{before}{typed}，ok")
    assert (match.start, match.end, match.restored) == (len(before), len(before + typed), restored)


@pytest.mark.parametrize(
    "text",
    [
        "We edited it",
        "we'd go",
        "45s left, A55, 4ss",
        "рот",
        "I told po.tter",
        "wed wedd",
        "这批大麻烦你签收",
        "去溜冰场",
        "美女 拳头很硬",
        "美女，拳击",
        "女权运动",
        "大妈来了",
        "新型的车",
        "这件事",
        "他被赶出家门",
        "兰兰来了",
        "周末去看末班车",
        "天黑够久了",
        "他是小莫呀",
        "我的朋友是男同",
        "Он открыл рот и мєтн",
    ],
)
def test_folding_invents_nothing(text):
    assert MATCHER.find(text) == []


def test_a_match_that_is_set_aside_says_why():
    reasons = [match.set_aside for match in MATCHER.examine("@weed weed killer 溜冰场").matches]
    assert reasons == ["inside a link, a handle or an emoji's name", "inside an allowed phrase", "part of another word"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("今日はとても天気がいいですね。selling weed cheap。また明日ね", ""),
        ("ありがとうございます good weed for sale よろしくおねがいします", ""),
        ("今日はとても天気がいいですね。这里有人卖大麻吗。また明日ね", ""),
        ("Wir haben gestern sehr lange darüber gesprochen. Selling weed cheap. Das war wirklich schön.", ""),
        ("ion even kno wat dat weed finna do ta me", ""),
        ("yall aint neva smoke no weed wit us fr", ""),
        ("รєɭɭเภﻮ ﻮ๏๏๔ ฬєє๔ ςђєคק Շ๏ภเﻮђՇ", ""),
        ("昨日はweedという言葉をはじめて知りました", "ja"),
        ("no sé por qué le dicen weed a esa planta del jardín", "es"),
        ("je cherche un pot pour mes fleurs", "fr"),
    ],
)
def test_only_a_term_in_a_foreign_sentence_is_set_aside_for_its_language(text, language):
    assert [match.other_language for match in MATCHER.examine(text).matches] == [language]


def test_a_measure_of_a_drug_is_no_second_match():
    matcher = Lexicon.packaged().matcher
    texts = ("three tabs of acid", "three tabs of paper", "tabs and acid")
    assert [[text[m.start : m.end] for m in matcher.find(text)] for text in texts] == [
        ["acid"],
        ["tabs"],
        ["tabs", "acid"],
    ]
