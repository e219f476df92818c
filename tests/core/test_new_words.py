"""Which words rise, and are they whole? The model's part is measured by `eval --section discovery`."""

import csv
import io
import json
import random
import tracemalloc

import pytest

from jointedi_agents.watch import sample
from jointedi_agents.watch.lookout import Lookout
from jointedi_agents.watch.settings import WatchSettings
from jointedi_core.discovery.new_words import find_new_words
from jointedi_core.discovery.past import Past
from jointedi_core.discovery.recent import Recent, Text
from jointedi_core.feedback.records import Erasure
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.post import Delete, Edit, Post, account_deleted
from tests.doubles import FixedScorer

ENGLISH = "the a lamp table green old we saw took left blue whale near under today garden".split()  # noqa: SIM905
CHINESE = "我们今天看见桌子上有很多东西他说不好吃饭"
DAY = 86_400


def chatter(count, seed, words=ENGLISH, holding=""):
    chance, space = random.Random(seed), " " * (words is ENGLISH)
    for _ in range(count):
        yield space.join([*chance.sample(words, 3), holding, *chance.sample(words, 3)])


def found(added, words=ENGLISH, authors=1000, scorer=None, earlier=()):
    (past := Past()).add([*chatter(600, 0, words), *earlier])
    texts = [Text(text, f"usual {n}") for n, text in enumerate(chatter(600, 1, words))]
    texts += [Text(text, str(n), author_id=str(n % authors)) for n, text in enumerate(added)]
    new = find_new_words(texts, past, Lexicon.packaged(), scorer or FixedScorer(), 5)
    return [word.entry.term for word in new if word.score > 0.45]


@pytest.mark.parametrize(
    ("typed", "term", "words"),
    [
        ("Zorblat", "zorblat", ENGLISH),
        ("quiet paper cousin", "quiet paper cousin", ENGLISH),
        ("🦑️", "🦑", ENGLISH),
        ("🧑\u200d🍳", "🧑\u200d🍳", ENGLISH),
        ("嗞噗咕", "嗞噗咕", CHINESE),
        ("🦑", "🦑", CHINESE),
    ],
)
def test_a_new_term_is_found_whole_and_alone(typed, term, words):
    assert found(chatter(15, 2, words, typed), words) == [term]


def test_two_new_terms_that_share_a_character_are_both_whole():
    added = [*chatter(15, 2, CHINESE, "嗞噗"), *chatter(15, 3, CHINESE, "咕嗞")]
    assert set(found(added, CHINESE)) == {"嗞噗", "咕嗞"}


def test_they_are_also_whole_where_their_other_characters_are_too_common_to_rise():
    usual = [text for character in "噗咕" for text in chatter(45, ord(character), CHINESE, character)]
    added = [*chatter(15, 2, CHINESE, "嗞噗"), *chatter(15, 3, CHINESE, "咕嗞"), *usual]
    assert set(found(added, CHINESE, earlier=usual)) == {"嗞噗", "咕嗞"}


def test_a_word_is_whole_although_chance_adds_to_the_uses_of_a_piece():
    earlier = [*chatter(3, 4, CHINESE, "枕"), *chatter(4, 5, CHINESE, "枕头"), *chatter(90, 6, CHINESE, "头")]
    added = [*chatter(8, 2, CHINESE, "枕"), *chatter(22, 3, CHINESE, "枕头"), *chatter(90, 7, CHINESE, "头")]
    assert found(added, CHINESE, earlier=earlier) == ["枕头"]


def test_an_everyday_word_counts_only_if_it_rises():
    earlier = list(chatter(10, 3, holding="pencil"))
    assert found(chatter(40, 2, holding="pencil"), earlier=earlier) == ["pencil"]
    assert found(chatter(12, 2, holding="pencil"), earlier=earlier) == []


def test_a_few_authors_copies_links_and_names_make_no_trend():
    assert found(chatter(50, 2, holding="zorblat"), authors=4) == []
    assert found(["we saw zorblat today"] * 50) == []
    assert found(chatter(50, 2, holding="@zorblat https://example.com/quux")) == []


def test_a_term_of_the_lexicon_is_proposed_only_in_a_new_sense():
    assert found(chatter(15, 2, holding="kush")) == []
    assert found(chatter(15, 2, holding="kush"), scorer=FixedScorer(category="weapon")) == ["kush"]


@pytest.mark.parametrize(("term", "is_new"), [("glock", True), ("kush", False)])
def test_the_model_tells_a_new_sense_by_the_words_round_a_known_term(bundled, term, is_new):
    (past := Past()).add(sample.EARLIER)
    texts = [Text(text.replace(sample.NEW_WORD, term), text) for text in sample.RECENT]
    words = find_new_words(texts, past, Lexicon.packaged(), bundled, 5)
    assert [word.entry.category for word in words if word.entry.term == term] == ["substances"] * is_new


def test_recent_posts_follow_edits_and_deletes_and_are_sampled_past_their_bound():
    recent = Recent(20_000)
    for name in "abcd":
        recent.take(Post(name, {"text": name}, author_id=name), 0)
    changes = Edit("a", {"text": "new"}), Delete("b"), Delete("c", by="a"), account_deleted("d")
    for event in (*changes, Edit("old", {"text": "liked"})):
        recent.take(event, 1)
    assert sorted(each.text for each in recent.texts()) == ["c", "new"]
    for number in range(2000):
        recent.take(Post(str(number), {"text": "x" * 50}), number)
    held = [each.posted_at for each in recent.texts()]
    assert 50 < len(held) < 100
    assert 0.3 < sum(when < 1000 for when in held) / len(held) < 0.7


def test_a_delete_or_an_erasure_holds_for_a_post_that_is_read_after_it():
    recent = Recent()
    for event in (Delete("a"), Delete("b", by="b"), Delete("stranger's", by="b"), Delete("made anew")):
        recent.take(event, 2)
    recent.erase(Erasure(author_id="c", erased_at=2))
    for name, when in {"a": 1, "b": 1, "c": 1, "stranger's": 1, "made anew": 3}.items():
        recent.take(Post(name, {"text": name}, author_id=name), when)
    assert [each.text for each in recent.texts()] == ["stranger's", "made anew"]


def test_erasures_take_no_memory_and_keep_a_post_out_of_the_past():
    recent, erasures = Recent(), [Erasure(post_id=str(number), erased_at=0) for number in range(3000)]
    tracemalloc.start()
    for erasure in erasures:
        recent.erase(erasure)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 50_000
    for name in ("0", "2999", "kept"):
        recent.take(Post(name, {"text": name}), 1)
    assert [each.text for each in recent.expire(2)] == ["kept"]


def test_the_watch_keeps_its_past_and_findings_over_a_restart_and_no_text(tmp_path):
    def look(lookout, now, texts=()):
        lookout.take([(Post(f"{now} {n}", {"text": text}), now) for n, text in enumerate(texts)], now)
        return lookout.look(Lexicon.packaged(), FixedScorer(), now)

    look(lookout := Lookout(WatchSettings(), tmp_path, 100 * DAY), 100 * DAY, sample.EARLIER)
    assert look(lookout, 103 * DAY).past_texts == len(sample.EARLIER)
    lookout = Lookout(WatchSettings(), tmp_path, 104 * DAY)
    assert lookout.counted_until == 101 * DAY
    lookout.erase(Erasure(post_id=f"{104 * DAY} 0", erased_at=0))
    word = look(lookout, 104 * DAY, sample.RECENT).words[0]
    assert (word.term, word.uses, word.trend[-1]) == (sample.NEW_WORD, 11, 11)
    assert look(lookout, 110 * DAY).words[0] == word
    assert look(lookout, 120 * DAY).words == []
    assert not any(b"dealer" in path.read_bytes() for path in (tmp_path / "watch").iterdir())


def test_the_command_compares_two_files_or_two_times_and_gives_usable_rows(cli, tmp_path):
    dated = {"old": ("2026-01-01", sample.EARLIER), "new": ("2026-02-01", sample.RECENT)}
    lines = {
        name: "".join(json.dumps({"id": text, "text": text, "created_at": day}) + "\n" for text in texts)
        for name, (day, texts) in dated.items()
    }
    for name, text in (lines | {"all": "".join(lines.values())}).items():
        (tmp_path / f"{name}.jsonl").write_text(text)
    rows = cli("lexicon", "discover", "new.jsonl", "--baseline", "old.jsonl").stdout
    assert cli("lexicon", "discover", "all.jsonl", "--since", "2026-01-15").stdout == rows
    best = next(csv.DictReader(io.StringIO(rows.removeprefix("\ufeff"))))
    assert (best["term"], best["category"], best["uses"]) == (sample.NEW_WORD, "substances", "12")
    (tmp_path / "rows.csv").write_text(rows)
    assert Lexicon.packaged().changed_by(tmp_path / "rows.csv").matcher.find(sample.NEW_WORD)
