import time

import pytest

from jointedi_agents.judging.live_lexicon import LiveLexicon
from jointedi_core.settings import LexiconSettings

HEADER = "term,category,meaning\n"
FIRST, LAST = "sky candy,substances,cannabis\n", "moon dust,substances,cocaine\n"


@pytest.fixture
def team(tmp_path):
    (file := tmp_path / "team.csv").write_text(HEADER + FIRST + LAST)
    live = LiveLexicon(LexiconSettings(lexicon=file, state_dir=tmp_path), lambda _: None)

    def meanings():
        live.check()
        live.check()
        return {entry.meaning for entry in live.current.entries if entry.term in ("sky candy", "moon dust")}

    return file, meanings


def later(monkeypatch, seconds):
    then = time.monotonic() + seconds
    monkeypatch.setattr(time, "monotonic", lambda: then)


@pytest.mark.parametrize(
    ("cut", "at_last"),
    [
        (FIRST, {"cannabis"}),
        (FIRST.replace("cannabis", "hashish"), {"hashish"}),
        (FIRST + LAST[:-4], {"cannabis", "coca"}),
    ],
)
def test_a_file_that_lost_its_end_in_place_waits(team, monkeypatch, cut, at_last):
    file, meanings = team
    file.write_text(HEADER + cut)
    assert meanings() == {"cannabis", "cocaine"}
    later(monkeypatch, 31)
    assert meanings() == at_last


def test_a_slow_copy_is_live_as_soon_as_it_is_whole(team, monkeypatch):
    file, meanings = team
    for part in (HEADER, HEADER + FIRST):
        file.write_text(part)
        assert meanings() == {"cannabis", "cocaine"}
        later(monkeypatch, 20)
    file.write_text(HEADER + FIRST + LAST.replace("cocaine", "ketamine"))
    assert meanings() == {"cannabis", "ketamine"}


def test_a_rename_does_not_wait(team):
    file, meanings = team
    (new := file.with_suffix(".new")).write_text(HEADER + FIRST)
    new.replace(file)
    assert meanings() == {"cannabis"}
