import random
from dataclasses import replace
from pathlib import Path

import torch

from jointedi_bench.cluster import json_lines
from jointedi_core.context import candidate_at
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.loading import load_scorer
from jointedi_training.common_sounds import common_sounds
from jointedi_training.compact.mixture import Mixture
from jointedi_training.compact.train import train_compact
from jointedi_training.datasets.bme import bme_examples
from jointedi_training.datasets.corpus import CORPUS, held_out_terms
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.datasets.splits import Splits, gather
from jointedi_training.evaluation.judged import judge_examples
from jointedi_training.recipe import RECIPES
from tests.tiny_models import make_tiny_bert, write_toy_bme


def test_it_learns_exports_and_trains_on_from_its_own_export(tmp_path):
    data = write_toy_bme(tmp_path / "data", train_rows=200)
    train, dev, test = (bme_examples(data, ("en",), split) for split in ("train", "dev", "test"))
    recipe = replace(RECIPES["compact"], epochs=12, batch_size=8, learning_rate=3e-3)

    def run(name, **changes):
        splits, out = Splits(bme=train, dev=dev), tmp_path / name
        checkpoint = tmp_path / f"{name}.checkpoint"
        train_compact(
            splits, Lexicon.packaged(), None, out, checkpoint, replace(recipe, **changes), torch.device("cpu")
        )
        return load_scorer(out)

    first = run("first", backbone=str(make_tiny_bert(tmp_path / "bert")))
    first.manifest.calibration["benchmark"]["en"].temperature = 1.23
    first.manifest.write(tmp_path / "first")
    second = run("second", backbone=str(tmp_path / "first"), epochs=1, learning_rate=1e-5)
    for scorer in (first, second):
        assert all(row.said == row.truth for row in judge_examples(scorer, test))
    assert (first.manifest.parent, second.manifest.parent) == ("bert", first.version)
    assert second.manifest.calibration == first.manifest.calibration
    assert "research use only" in second.manifest.training_data[0].licence
    assert "ж" not in (tmp_path / "first" / "tokenizer.json").read_text()
    assert second.score([candidate_at("ж 龘", 0, 1)])


def test_a_sound_is_common_once_two_posts_hold_it_as_gibberish():
    texts = ["那些昏铝", "这种荤履", "那些酋瓷", "那些婚驴", "新型的车", "新型的船"]
    assert common_sounds(texts, Lexicon.packaged()) == {"hun": ["lv"]}


def test_held_out_terms_and_dev_rows_are_never_drawn():
    own = [LabelledSpan(f"weed number {number}", 0, 4, "none") for number in range(50)]
    splits = gather(None, Lexicon.packaged(), own)
    drawn = Mixture(splits, Lexicon.packaged()).draw(random.Random(0))
    assert len(splits.held_out) > 500
    assert 30 < len(splits.own) < 50
    assert not {example.term for example in drawn} & held_out_terms()
    assert not {example.candidate for example in drawn} & {example.candidate for example in splits.dev}


def test_no_case_is_in_the_corpus():
    corpus = "".join(path.read_text() for path in CORPUS.glob("written-*")).replace("[[", "").replace("]]", "").lower()
    cases = [
        case["text"] for path in Path(__file__).parents[1].glob("cases/*") for case in json_lines(path.read_bytes())
    ]
    assert [text for text in cases if text.lower().rstrip(".。") in corpus] == []
