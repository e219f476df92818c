"""What is there only for speed must change no result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointedi_core.context import candidate_at
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.matcher import Matcher
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.scorer import CompactScorer, LanguageModel
from jointedi_core.prepared import prepared
from jointedi_core.text import spelling
from jointedi_core.text.sheet import Sheet

KEYS = (
    "id post_id author_id url created_at lang title body content spoiler_text Visibility private specversion id_str "
    "edited_at __op __deleted dm_conversation_id note_tweet op after did kind data payload event actor object type"
)
VALUES = st.sampled_from(["direct", "true", "u", "weed", "did:x", "t1", "update", 7, None, {"text": "coke"}, []])


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3), st.sampled_from(["weed", ""]))
def test_a_bare_post_is_read_as_any_other(record, text):
    direct, general = PostReader(), PostReader()
    general._names_nothing = False
    assert direct.read(record | {"text": text}, "7", {"line": 7}) == general.read(
        record | {"text": text}, "7", {"line": 7}
    )


@given(st.lists(st.sampled_from([*"wed34е@$!*.,-/' \n", " ", ". ", "vv", "eee", "大"]), max_size=14).map("".join))
def test_no_disguised_word_lies_away_from_its_signs(text):
    known = frozenset({"wed", "weed", "we", "dew", "wee", "ewe", "awe", "add", "see", "sad", "sew"})
    everywhere = list(spelling._restored(text, list(spelling._SUSPECT_WORD.finditer(text)), known))
    assert dict(spelling.restorations(Sheet({0: text}), known)).get(0, []) == everywhere


def test_prepared_tables_match_as_fresh_ones(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    lexicon, text = Lexicon.packaged(), "put the dog to sleep, we ed, 那些婚履, 女1拳"
    fresh = Matcher(lexicon.entries).find(text)
    assert len(fresh) == 4
    assert [Matcher(lexicon.entries, lexicon.version).find(text) for _ in range(2)] == [fresh, fresh]


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [prepared("table", lambda: (1,)), prepared("table", lambda: (2,))] == [[1], [1]]
    (kept,) = tmp_path.rglob("table-*")
    kept.write_text("[1")
    assert prepared("table", lambda: (3,)) == [3]
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    assert prepared("table", lambda: (4,)) == [4]


def test_no_flipped_bit_changes_a_prepared_table(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    prepared("table", lambda: ["weed"])
    (kept,) = tmp_path.rglob("table-*")
    whole = kept.read_bytes()
    for bit in range(8 * len(whole)):
        kept.write_bytes((int.from_bytes(whole) ^ (1 << bit)).to_bytes(len(whole)))
        assert prepared("table", lambda: ["weed"]) == ["weed"]
        assert kept.read_bytes() == whole


def test_an_answer_that_is_no_number_is_a_crash(bundled):
    encoder = bundled._model_of("en").encoder
    broken = LanguageModel(encoder, lambda rows: np.full((len(rows), outputs.WIDTH), np.nan, np.float32))
    with pytest.raises(FloatingPointError):
        CompactScorer(lambda _: broken, bundled.manifest, {}).score([candidate_at("weed", 0, 4)])
