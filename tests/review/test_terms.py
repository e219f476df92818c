"""Changing the team's lexicon from the desk."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from jointedi_agents.review.lexicon_file import LexiconFile
from jointedi_agents.review.refusals import MeaningIsLive, Refused
from jointedi_core.feedback.records import Erasure
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.post import Post
from jointedi_core.retraction import Retraction
from jointedi_core.settings import LexiconSettings
from tests.desk import numbers

NEW = {"term": "zorblat", "category": "substances", "meaning": "=a drug; made up"}
SAVED = (
    'Our terms\r\n\r\nTerm;Category;Meaning;Owner\r\n"雪 cone";substances;"cocaine,\r\nreally";bo\r\n\r\nsober;;calm;'
)


def meanings(file, term):
    return [entry.meaning for entry in file.current().entries if entry.term == term]


@pytest.mark.parametrize(
    ("saved_as", "named"), [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("gb18030", "gb18030"), ("utf-16", "utf-16")]
)
def test_the_rest_of_the_file_stays_as_the_team_saved_it(tmp_path, saved_as, named):
    (path := tmp_path / "team.csv").write_bytes(SAVED.encode(saved_as))
    path.chmod(0o664)
    (file := LexiconFile(LexiconSettings(lexicon=path, lexicon_encoding=named))).accept(NEW)
    widened = SAVED.replace("Owner", "Owner;area")
    assert path.read_bytes() == f"""{widened}\r\nzorblat;substances;"'=a drug; made up";;drugs\r\n""".encode(saved_as)
    assert (meanings(file, "zorblat"), path.stat().st_mode & 0o777) == ([NEW["meaning"]], 0o664)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("term", ["weed", "雪 cone", "sober"])
def test_a_term_that_is_switched_off_and_on_is_as_it_was(tmp_path, term):
    (path := tmp_path / "team.csv").write_bytes(SAVED.encode())
    file = LexiconFile(LexiconSettings(lexicon=path))
    before = file.current().version
    file.switch_off(term)
    assert meanings(file, term) == []
    file.switch_on(term)
    assert file.current().version == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.accept(NEW | {"category": "substnces"}), "did you mean substances"),
        (lambda file: file.accept({"term": "zorblat"}), "needs a category"),
        (lambda file: file.accept(NEW | {"term": "雪球"}), "save the file as UTF-8"),
        (lambda file: file.switch_off("zorblat"), "no entry"),
    ],
)
def test_a_change_that_would_break_the_file_leaves_it_alone(tmp_path, change, cause):
    (path := tmp_path / "team.csv").write_text("term\n")
    with pytest.raises(Refused, match=cause):
        change(LexiconFile(LexiconSettings(lexicon=path, lexicon_encoding="cp1252")))
    assert (path.read_text(), list(tmp_path.iterdir())) == ("term\n", [path])


def test_with_no_file_it_says_how_to_get_one():
    with pytest.raises(Refused, match="--lexicon"):
        LexiconFile(LexiconSettings()).accept(NEW)


def test_a_trial_leaves_out_erased_and_deleted_posts_and_those_without_the_term(office, ana):
    office.posts["at risk"] = Post("at risk", {"text": "I want to end my life tonight"})
    office.posts |= {name: Post(name, {"text": f"zorblat {name}"}) for name in ("here", "erased", "deleted")}
    office.store.add([Erasure(post_id="erased", erased_at=datetime.now(UTC))])
    office.desk.flags.add([(Retraction(post_id="deleted", reason="deleted", revision=2), 0)])
    assert [(use["post_id"], use["flagged"]) for use in ana("terms/try", **NEW)["uses"]] == [("here", True)]


def test_a_discovered_file_is_taken_whole_or_not_at_all_and_without_its_examples(office, ana):
    text = (
        "\ufeffterm,category,meaning,uses,example 1\nzorblat,substances,a drug,7,from zanzibar\nweed,substances,x,9,\n"
    )
    assert "line 4" in ana.ask("terms/discovered", text=text + "quux,,,,\n").json()["error"]
    assert ana("terms")["waiting"] == []
    ana("terms/discovered", text=text)
    assert [(each["term"], each["uses"]) for each in ana("terms")["waiting"]] == [("zorblat", 7)]
    ana("terms/dismiss", term="Zorblat", category="substances")
    assert (ana("terms")["waiting"], b"zanzibar" in office.files()) == ([], False)


def test_a_word_that_is_reported_twice_stays_proposed(office, ana):
    office.post("1", "weed and zorblat")
    miss = {"flag": numbers(ana.next())[0], "field": "text", "start": 9, "end": 16, "category": "substances"}
    for meaning in ("a drug", None):
        assert ana.change("report", **miss, meaning=meaning).status_code == 200
    assert [(each["term"], each["meaning"]) for each in ana("terms")["waiting"]] == [("zorblat", "a drug")]


def test_any_run_of_accept_off_and_on_leaves_the_file_meaning_what_was_asked(tmp_path, monkeypatch):
    (path := tmp_path / "team.csv").write_text(
        "term,category,meaning,allow,enabled\n"
        "snow,substances,cocaine,snow day,\nsnow,fraud,a scam,snow job,\nice,substances,meth,ice cream,\n"
    )
    packaged = Lexicon().changed_by(path)
    monkeypatch.setattr(Lexicon, "packaged", staticmethod(lambda: packaged))
    team = (
        "term,category,meaning,allow,enabled\nsnow,fraud,,,no\nice,,,ice rink,\n"
        "zorblat,substances,a drug,zorblat street,\nzorblat,weapon,a draft,,no\n"
    )
    for seed in range(30):
        chance = random.Random(seed)
        path.write_text(team)
        file = LexiconFile(LexiconSettings(lexicon=path))
        live = {(entry.term, entry.category): entry for entry in file.current().entries}
        known, asleep = {(entry.term, entry.category): entry for entry in packaged.entries} | live, {}
        for _ in range(12):
            term, step = chance.choice(["snow", "ice", "zorblat", "quux"]), chance.choice(["accept", "off", "on"])
            key = term, chance.choice(["substances", "fraud", "weapon"])
            cells = {"term": term, "category": key[1], "meaning": chance.choice(["one", "two"])}
            own = {each: entry for each, entry in live.items() if each[0] == term}
            if step == "accept":
                if key in live and live[key].meaning != cells["meaning"]:
                    with pytest.raises(MeaningIsLive):
                        file.accept(cells)
                file.accept(cells, replace=True)
                entry = file.current().senses[term][key[1]]
                assert entry == replace(known.get(key, entry), meaning=cells["meaning"])
                live[key] = known[key] = entry
                asleep.pop(term, None)
            elif step == "off" and own:
                file.switch_off(term)
                live, asleep[term] = {each: live[each] for each in live.keys() - own}, own
            elif step == "on" and term in asleep:
                file.switch_on(term)
                live |= asleep.pop(term)
            else:
                with pytest.raises(Refused):
                    (file.switch_on if step == "on" else file.switch_off)(term)
            assert set(packaged.changed_by(path).entries) == set(live.values())
