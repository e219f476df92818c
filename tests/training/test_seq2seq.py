"""The mBART path, on a tiny model of that architecture."""

import json
from dataclasses import replace

import pytest
import torch

from jointedi_core.categories import PAPER_LABELS
from jointedi_core.errors import JointEDIError
from jointedi_core.models.seq2seq.network import Seq2SeqNetwork
from jointedi_core.models.seq2seq.prompt import joint_target
from jointedi_core.scorer import Candidate
from jointedi_training.datasets.bme import bme_examples
from jointedi_training.loop import fit
from jointedi_training.loss import LossWeights
from jointedi_training.recipe import RECIPES
from jointedi_training.seq2seq import Seq2SeqLearner
from tests.tiny_models import write_toy_bme

ENGLISH, CHINESE = Candidate("we smoke ", "weed", " now", "en"), Candidate("今天车", "走了", "", "zh")


@pytest.fixture
def network(tiny_mbart):
    return Seq2SeqNetwork(tiny_mbart, 64, torch.device("cpu")).eval()


def test_the_default_recipe_is_the_papers():
    recipe = RECIPES["seq2seq"]
    assert (recipe.backbone, recipe.loss_weights) == ("facebook/mbart-large-cc25", (0.5, 0.3, 0.2))
    assert (recipe.window, recipe.learning_rate, recipe.batch_size, recipe.epochs) == (128, 1e-5, 32, 20)


def test_language_codes_and_the_decoders_start(network):
    tokens = network.prompts.tokenizer.convert_ids_to_tokens
    assert tokens(network.prompts.source(ENGLISH))[-2:] == ["</s>", "en_XX"]
    assert tokens(network.prompts.source(CHINESE))[-2:] == ["</s>", "zh_CN"]
    _, inputs = network._teacher_forced([joint_target("none"), joint_target("physical/mental attributes")])
    assert tokens(inputs[:, 0].tolist()) == ["en_XX", "en_XX"]


def test_a_long_sentence_keeps_its_term(network):
    ids = network.prompts.source(replace(ENGLISH, before="we now " * 200, after=" then" * 200))
    assert len(ids) <= 64
    assert "<weed>" in network.prompts.tokenizer.decode(ids)


@torch.no_grad()
def test_sharing_the_targets_opening_changes_no_likelihood(network):
    sources = [network.prompts.source(candidate) for candidate in (ENGLISH, CHINESE)]
    shared = network.label_log_likelihoods(network.read(sources))
    for row, source in zip(shared, sources, strict=True):
        for label, likelihood in zip(PAPER_LABELS, row, strict=True):
            labels = torch.tensor([network.prompts.target(joint_target(label))])
            loss = network.model(input_ids=torch.tensor([source]), labels=labels).loss
            assert likelihood.item() == pytest.approx(-loss.item() * labels.shape[1], rel=1e-4)


def test_the_loss_is_the_weighted_sum_of_its_parts(network, tmp_path):
    batch = bme_examples(write_toy_bme(tmp_path), ("en", "zh"), "dev")

    def loss(*weights):
        return Seq2SeqLearner(network, replace(RECIPES["seq2seq"], loss_weights=LossWeights(*weights)), []).loss(batch)

    parts = [loss(1, 0, 0).item(), loss(0, 1, 0).item(), loss(0, 0, 1).item()]
    assert len(set(parts)) == 3
    assert loss().item() == pytest.approx(0.5 * parts[0] + 0.3 * parts[1] + 0.2 * parts[2])


@pytest.mark.slow
def test_a_resumed_run_ends_where_an_unbroken_one_does(tiny_mbart, tmp_path):
    examples = bme_examples(write_toy_bme(tmp_path), ("en",), "train")
    recipe = replace(RECIPES["seq2seq"], epochs=3, learning_rate=1e-3)

    def train(name, epochs_allowed, recipe=recipe, examples=examples):
        learner = Seq2SeqLearner(Seq2SeqNetwork(tiny_mbart, 64, torch.device("cpu")), recipe, examples[:8])
        # One draw is to tell whether the data is the same.
        epochs = iter([examples] * (1 + epochs_allowed))
        fit(learner, lambda _: next(epochs), recipe, tmp_path / name)
        return torch.nn.utils.parameters_to_vector(learner.network.parameters())

    with pytest.raises(StopIteration):
        train("broken", 1)
    assert torch.equal(train("broken", 2), train("unbroken", 3))
    with pytest.raises(JointEDIError, match="other settings"):
        train("broken", 3, replace(recipe, seed=1))
    with pytest.raises(JointEDIError, match="or data"):
        train("broken", 3, examples=examples[1:])


@pytest.mark.slow
def test_it_learns_a_toy_task_and_is_served_like_any_other(cli, tiny_mbart, tmp_path):
    data = write_toy_bme(tmp_path / "data")
    options = ["--backbone", tiny_mbart, "--epochs", 14, "--learning-rate", 0.01, "--batch-size", 8]
    trained = cli("train", "--arch", "seq2seq", *options, "--out", "model", data=data)
    assert trained.returncode == 0, trained.stderr
    figures = json.loads(cli("eval", "--section", "bme", "--json", data=data, model="model").stdout)["bme"]
    for language in ("en", "zh"):
        assert figures[language]["joint"]["f1"] > 0.95 > figures[language]["flag_every_match"]["joint"]["f1"]
    flags = cli("scan", "--model", "model", stdin="we now bury weed here\nwe now pull weed here\n").stdout
    assert [(flag["post_id"], flag["model_version"][:7]) for flag in map(json.loads, flags.splitlines())] == [
        ("1", "seq2seq")
    ]
