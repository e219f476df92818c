from collections import Counter

import pytest

from jointedi_core.categories import CATEGORIES, LANGUAGES
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.history import LexiconHistory
from jointedi_core.lexicon.lexicon import Lexicon, LexiconError

CLEAN = "term,category,meaning,forms\nsnow cone,substances,cocaine,sno cone|snocone\n冰糖葫芦,substances,meth,\n"


@pytest.fixture
def changed(tmp_path):
    def change(content, encoding="utf-8"):
        (tmp_path / "team.csv").write_bytes(content.encode(encoding))
        return Lexicon.packaged().changed_by(tmp_path / "team.csv")

    return change


def senses(lexicon, term):
    return {entry.category: entry for entry in lexicon.entries if entry.term == term}


def test_the_packaged_lexicon_covers_the_field():
    entries = Lexicon.packaged().entries
    counts = Counter((entry.language, entry.category) for entry in entries)
    assert sum(entry.severity == "coded" for entry in entries) >= 3000
    assert all(counts[language, category] >= 15 for language in LANGUAGES for category in CATEGORIES)
    assert all(entry.meaning and entry.source for entry in entries)


def test_every_packaged_term_can_be_found():
    lexicon = Lexicon.packaged()
    openings = {"en": "oh, ", "zh": "啊，"}
    unfound = [
        entry.term
        for entry in lexicon.entries
        if not any(
            entry in match.entries for match in lexicon.matcher.find(f"{openings[entry.language]}{entry.term}，")
        )
    ]
    assert unfound == []


def test_plain_names_of_groups_are_no_entries():
    assert Lexicon.packaged().matcher.find("gay, black, disabled, people of color, 男同，女同，黑人，同性恋") == []
    assert {entry.severity for entry in senses(Lexicon.packaged(), "同志").values()} == {"polite"}


def test_a_team_adds_overrides_and_switches_off(changed):
    lexicon = changed("term,category,meaning,severity,enabled\nsnow cone,substances,cocaine\nWeed,,,polite\ncoke,,,,no")
    assert senses(lexicon, "snow cone")["substances"].severity == "coded"
    assert senses(lexicon, "weed")["substances"].severity == "polite"
    assert senses(lexicon, "weed")["substances"].meaning == senses(Lexicon.packaged(), "weed")["substances"].meaning
    assert [match.entries[0].term for match in lexicon.matcher.find("two snow cones and coke")] == ["snow cone"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Our terms,,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("term,category", " Term , CATEGORY").replace("substances", "Substances"),
        CLEAN.replace("sno cone|snocone", '"sno cone\nsnocone"'),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_reads_the_same(changed, saved):
    assert changed(saved).version == changed(CLEAN).version != Lexicon.packaged().version


def test_a_team_names_its_own_category_and_marks_an_entry_always_coded(changed):
    lexicon = changed("term,category,meaning,always\nwhite gold,Wildlife  Trade,ivory,YES\n")
    (entry,) = senses(lexicon, "white gold").values()
    assert (entry.category, entry.area, entry.always) == ("wildlife trade", "wildlife-trade", True)
    assert lexicon.version != changed("term,category,meaning\nwhite gold,wildlife trade,ivory\n").version


def test_each_mistake_is_named_by_line(changed):
    rows = [
        "a1,substance,x",
        "a2,death,",
        "a3,death,x",
        "A3,death,y",
        "wede,,,no",
        "* off,death,x",
        "a4,death,x,,,more",
    ]
    with pytest.raises(LexiconError) as raised:
        changed("\n".join(["term,category,meaning,enabled", *rows]))
    causes = ["did you mean substances", "needs a meaning", "on line 4 too", "to switch off", "one gap", "more cells"]
    for mistake, line, cause in zip(raised.value.mistakes, (2, 3, 5, 6, 7, 8), causes, strict=True):
        assert mistake.startswith(f"line {line}: ")
        assert cause in mistake


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (CLEAN, "gb18030", "`lexicon_encoding`"),
        ("# JointEDI lexicon format 4\n" + CLEAN, "utf-8", "upgrade"),
        ("term,enable\nweed,no\n", "utf-8", "did you mean enabled"),
        ("word,kind\nx,y\n", "utf-8", "column called term"),
        ("", "utf-8", "empty"),
    ],
)
def test_an_unusable_file_names_its_cause(changed, content, encoding, cause):
    with pytest.raises(JointEDIError, match=cause):
        changed(content, encoding)


def test_a_kept_version_opens_whole(changed, tmp_path):
    lexicon = changed(CLEAN + '=cmd,death,"+1, or @all",\n')
    LexiconHistory(tmp_path).keep(lexicon)
    kept = LexiconHistory(tmp_path).load(lexicon.version)
    assert (kept.entries, kept.version) == (lexicon.entries, lexicon.version)
    assert "\n'=cmd," in (tmp_path / "lexicons" / f"{lexicon.version}.csv").read_text()
