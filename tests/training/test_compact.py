import random
from dataclasses import replace
from itertools import islice

import pytest
import torch

from jointedi_core.context import candidate_at
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.loading import load_scorer
from jointedi_core.post import Post
from jointedi_training.common_sounds import common_sounds
from jointedi_training.compact.mixture import Mixture
from jointedi_training.compact.train import train_compact
from jointedi_training.datasets import corpus
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.datasets.splits import Splits, gather
from jointedi_training.recipe import RECIPES
from tests.tiny_models import make_tiny_bert, toy_rows, write_toy_posts


def toy_examples(count, seed):
    stances = {"substances": frozenset({"offer"}), "death": frozenset({"mention"}), "none": frozenset()}
    for row in toy_rows("English", count, seed):
        start, label = row["sentence"].index("weed"), row["label"]
        candidate = candidate_at(row["sentence"], start, start + 4, "a drug", "to die")
        yield Example(
            replace(candidate, listed_as="weed"), label, int(label == "death"), stances[label], source="written"
        )


@pytest.mark.slow
def test_it_learns_senses_and_intents_exports_and_trains_on_from_its_own_export(tmp_path):
    train, test = list(toy_examples(200, 0)), list(toy_examples(30, 1))
    recipe = replace(RECIPES["compact"], epochs=24, batch_size=8, learning_rate=3e-3)

    def run(name, **changes):
        out, checkpoints = tmp_path / name, tmp_path / f"{name}.checkpoint"
        train_compact(
            Splits(written=train),
            None,
            Lexicon([Entry("weed", "en", "substances", "a drug", "coded", "drugs")]),
            out,
            checkpoints,
            replace(recipe, **changes),
            torch.device("cpu"),
        )
        return load_scorer(out)

    first = run("first", backbone=str(make_tiny_bert(tmp_path / "bert", layers=2)))
    first.manifest.calibration["benchmark"]["en"].threshold = 0.49
    first.manifest.write(tmp_path / "first")
    second = run("second", backbone=str(tmp_path / "first"), epochs=1, learning_rate=1e-5)
    taught = {"teachers": (str(tmp_path / "second"),), "layers": 1, "neurons": 32, "epochs": 12}
    student = run("student", backbone=str(tmp_path / "first"), **taught)
    shape = CompactNetwork.load(tmp_path / "student" / "model-en.onnx", torch.device("cpu")).shape
    assert (shape["num_hidden_layers"], shape["intermediate_size"]) == (1, 32)
    assert student.manifest.parent == f"{first.version}, {second.version}"
    for scorer in (first, second, student):
        for example, judgement in zip(test, scorer.score([example.candidate for example in test]), strict=True):
            assert judgement.label == example.label
            if example.euphemistic:
                assert (judgement.senses.index(judgement.score), {judgement.intent}) == (example.sense, example.stances)
    assert (first.manifest.parent, second.manifest.parent) == ("bert", first.version)
    assert second.manifest.calibration == first.manifest.calibration
    assert [credit.rows for credit in second.manifest.training_data] == [200]
    assert "ж" not in (tmp_path / "first" / "tokenizer-en.json").read_text()
    assert second.score([candidate_at("ж 龘", 0, 1)])

    first.manifest.model_copy(update={"format_version": 2}).write(tmp_path / "first")
    half = run("half", backbone=str(tmp_path / "first"), epochs=1, languages=("en",))
    assert any(flag.is_at_risk for flag in Detector(half).detect([Post("1", {"text": "我不想活了，今晚就走"})]))


def test_a_public_backbone_cannot_leave_a_language_untrained(tmp_path):
    recipe = replace(RECIPES["compact"], backbone=str(tmp_path), languages=("en",))
    with pytest.raises(JointEDIError, match="drop --language"):
        train_compact(Splits(), None, Lexicon([]), tmp_path, tmp_path, recipe, torch.device("cpu"))


def test_a_sound_is_common_once_two_posts_hold_it_as_gibberish():
    texts = ["那些昏铝", "这种荤履", "那些酋瓷", "那些婚驴", "新型的车", "新型的船"]
    assert common_sounds(texts, Lexicon.packaged()) == {"hun": ["lv"]}


@pytest.fixture
def small_corpus(monkeypatch):
    read_whole = corpus.read_corpus
    monkeypatch.setattr(corpus, "read_corpus", lambda name: islice(read_whole(name), 0, None, 30))


def test_dev_rows_are_never_drawn(small_corpus):
    own = [LabelledSpan(f"weed number {number}", 0, 4, "none") for number in range(50)]
    splits = gather(None, Lexicon.packaged(), own).of_language("en")
    drawn = Mixture(splits, Lexicon.packaged(), "en").draw(random.Random(0))
    assert 30 < len(splits.own) < 50
    assert not {example.candidate for example in drawn} & {example.candidate for example in splits.dev}


def test_only_free_posts_train_and_none_that_nearly_repeats_a_measured_one(small_corpus, tmp_path):
    sources = {
        "goemotions": "weed is all over my lawn",
        "tweeteval": "weed killer works",
        "davidson": "weed at the gate",
    }
    rows = [{"text": text, "start": 0, "end": 4, "label": "none", "source": name} for name, text in sources.items()]
    pool = [{"id": f"toy-{name}-{n}", "text": f"{name}{n}", "source": name} for name in sources for n in range(9)]
    data = write_toy_posts(tmp_path, pool, train=rows, dev_mixed=[rows[2] | {"text": "weed at the gate now"}])
    splits = gather(data, Lexicon.packaged())
    assert [example.source for example in splits.real] == ["goemotions"]
    assert {post.source for post in splits.unlabelled} == {"goemotions", "davidson"}
